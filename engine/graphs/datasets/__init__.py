"""The built-in data sets. Listing them imports neither torch nor RDKit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.record import Graph, Recipe
from engine.registry import Registry

DATASETS = Registry(Dataset, __name__, "data set")

__all__ = ["DATASETS", "Dataset", "load_dataset"]


def load_dataset(name: str, changes: Mapping[str, Any] | None = None) -> Graph:
    """Load or make a data set, with `changes` to its options. Its nodes may not be placed yet."""
    dataset = DATASETS[name]
    options = dataset.options.updated(changes or {})
    if dataset.files is None:
        graph = dataset.load(options)
    else:
        graph = dataset.files.read(dataset.title, dataset.load)
    recipe = Recipe("data", dataset.name, options.changes_from(dataset.options))
    return replace(
        graph, name=dataset.title, dataset=dataset.name, source=dataset.source, recipe=recipe
    )
