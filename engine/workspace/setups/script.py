"""A short Python script that repeats a run."""

import json
from collections.abc import Mapping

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
run = train(graph, settings, device={device})
print(run.test or run.train)
archive.save(run, Path("run{suffix}"))
"""


def script_for(run: Run) -> str:
    request = shortest_request(run)
    arguments = f"{_literal(request.model)}, task={_literal(request.task)}, seed={request.seed!r}"
    if request.changes:
        arguments += f", changes={_literal(request.changes)}"
    imports, graph = _loading(recipe_of(run.graph))
    return _SCRIPT.format(
        imports=f"from pathlib import Path\n{imports}",
        graph=graph,
        arguments=arguments,
        device=_literal("cpu" if run.device == "cpu" else "auto"),
        suffix=SUFFIX,
    )


def _loading(recipe: Recipe | None) -> tuple[str, str]:
    if recipe is None:
        return "", f"archive.load(Path({_literal(GRAPH_FILE)}))"
    loader, package = {
        "data": ("load_dataset", "datasets"),
        "generator": ("generate_graph", "generators"),
    }[recipe.kind]
    changes = f", {_literal(dict(recipe.changes))}" if recipe.changes else ""
    call = f"{loader}({_literal(recipe.name)}{changes})"
    return f"\nfrom engine.graphs.{package} import {loader}", call


def _literal(value: object) -> str:
    """As `repr`, but in double quotes. Names and values go in this way, so none becomes code."""
    if isinstance(value, Mapping):
        pairs = (f"{_literal(name)}: {_literal(one)}" for name, one in value.items())
        return f"{{{', '.join(pairs)}}}"
    return json.dumps(value) if isinstance(value, str) else repr(value)
