"""The `list` and `options` commands."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from engine.cli.arguments import AsJson, TaskName, load_data
from engine.cli.output import print_json, print_table
from engine.options import Options


def list_everything(as_json: AsJson = False) -> None:
    """List the data sets, models, tasks, samplers, explainers, generators and lessons."""
    from engine.explain.declaration import EXPLAINERS
    from engine.generate.declaration import GENERATORS
    from engine.graphs.datasets import DATASETS
    from engine.lessons.catalogue import lessons
    from engine.models.declaration import ARCHITECTURES
    from engine.training.sampling import SAMPLERS
    from engine.training.task import TASKS

    catalogue = {
        "datasets": _entries(DATASETS, "downloads", "summary"),
        "models": _entries(ARCHITECTURES, "when_to_use"),
        "tasks": _entries(TASKS, "summary"),
        "samplers": _entries(SAMPLERS, "summary"),
        "explainers": _entries(EXPLAINERS, "family", "summary"),
        "generators": _entries(GENERATORS, "most_nodes", "summary"),
        "lessons": _entries(lessons(), "title"),
    }
    if as_json:
        return print_json(catalogue)
    for kind, entries in catalogue.items():
        header = [key.replace("_", " ") for key in entries[0]]
        print_table(kind.capitalize(), header, (list(entry.values()) for entry in entries))
    return None


def options(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A model, explainer or generator.")],
    data: Annotated[str | None, typer.Option(help="Show a model's defaults for this data.")] = None,
    task: TaskName = None,
    as_json: AsJson = False,
) -> None:
    """List the flags of a model (for `train` and `compare`), an explainer or a generator."""
    from dataclasses import asdict

    from engine.explain.declaration import EXPLAINERS
    from engine.generate.declaration import GENERATORS
    from engine.models.declaration import ARCHITECTURES
    from engine.training.options import TrainingOptions
    from engine.training.settings import choose_settings

    records: list[type[Options]]
    if name in EXPLAINERS:
        records = [EXPLAINERS[name].options]
    elif name in GENERATORS:
        records = [GENERATORS[name].options]
    else:
        records = [ARCHITECTURES[name].options, TrainingOptions]
    defaults = {key: value for record in records for key, value in asdict(record()).items()}
    if data is not None and name in ARCHITECTURES:
        defaults |= choose_settings(load_data(data), name, task).options
    entries = [
        {
            "flag": "--" + spec.name.replace("_", "-"),
            "default": defaults[spec.name],
            "takes": spec.accepts,
            "meaning": f"{spec.label}. {spec.help}".strip(),
        }
        for record in records
        for spec in record.specs().values()
    ]
    if as_json:
        print_json({"options": entries})
    else:
        header = ("flag", "default", "takes", "meaning")
        print_table(f"Options of {name}", header, (list(entry.values()) for entry in entries))


def _entries(declarations: Iterable[Any], *attributes: str) -> list[dict[str, Any]]:
    return [{key: getattr(one, key) for key in ("name", *attributes)} for one in declarations]
