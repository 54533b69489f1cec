"""A short Python script that repeats a run."""

from engine.graphs.record import Recipe
from engine.training.run import Run
from engine.workspace.archive import SUFFIX
from engine.workspace.setups.capture import recipe_of, shortest_request

GRAPH_FILE = f"graph{SUFFIX}"
"""What the script reads when the graph is the user's own."""

_SCRIPT = """\
{imports}
from engine.training.settings import choose_settings
from engine.training.train import train
from engine.workspace import archive

graph = {graph}
settings = choose_settings(graph, {arguments})
run = train(graph, settings, device={device!r})
print(run.test or run.train)
archive.save(run, Path("run{suffix}"))
"""


def script_for(run: Run) -> str:
    """Every name and value goes in through `repr`, so none can become code."""
    request = shortest_request(run)
    arguments = f"{request.model!r}, task={request.task!r}, seed={request.seed!r}"
    if request.changes:
        arguments += f", changes={dict(request.changes)!r}"
    imports, graph = _loading(recipe_of(run.graph))
    return _SCRIPT.format(
        imports=f"from pathlib import Path\n{imports}",
        graph=graph,
        arguments=arguments,
        device="cpu" if run.device == "cpu" else "auto",
        suffix=SUFFIX,
    )


def _loading(recipe: Recipe | None) -> tuple[str, str]:
    if recipe is None:
        return "", f"archive.load(Path({GRAPH_FILE!r}))"
    loader, package = {
        "data": ("load_dataset", "datasets"),
        "generator": ("generate_graph", "generators"),
    }[recipe.kind]
    changes = f", {dict(recipe.changes)!r}" if recipe.changes else ""
    return f"\nfrom engine.graphs.{package} import {loader}", f"{loader}({recipe.name!r}{changes})"
