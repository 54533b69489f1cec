"""Makes the graph that a link describes."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from engine.errors import UserError
from engine.graphs.datasets import DATASETS, Dataset, load_dataset
from engine.graphs.generators import generate_graph
from engine.graphs.record import Graph, Recipe
from engine.graphs.table import Categories, Table
from engine.graphs.transforms import TRANSFORMS
from engine.workspace.setups.setup import Sketch
from engine.workspace.showing import placed

_KEPT_GRAPHS = 16


@lru_cache(_KEPT_GRAPHS)
def made(source: Recipe | Sketch, transform: Recipe | None = None) -> Graph:
    """Laid out. Records are immutable, so a whole class that opens one link shares one."""
    if transform is not None:
        return transformed(made(source), transform)
    if isinstance(source, Sketch):
        return placed(_sketched(source))
    make = load_dataset if source.kind == "data" else generate_graph
    return placed(make(source.name, dict(source.changes)))


def graph_job(
    source: Recipe | Sketch, transform: Recipe | None, report: Callable[[float], None]
) -> Graph:
    report(0.3)
    return made(source, transform)


def absent_dataset(source: Recipe | Sketch | None) -> Dataset | None:
    """The data set that making this graph would download, if it would."""
    if not isinstance(source, Recipe) or source.kind != "data":
        return None
    dataset = DATASETS[source.name]
    return dataset if dataset.files is not None and dataset.files.find() is None else None


def transformed(graph: Graph, transform: Recipe) -> Graph:
    change = TRANSFORMS[transform.name]
    return placed(change.apply(graph, change.options.updated(dict(transform.changes))))


def _sketched(sketch: Sketch) -> Graph:
    entries = _entries(sketch.edges, "-")
    if not entries or any(len(ends) > 2 for ends in entries):
        raise UserError("Write edges as pairs of ids with commas between them: a-b,b-c.")
    ids = list(dict.fromkeys(end for ends in entries for end in ends))
    pairs = [(ids.index(ends[0]), ids.index(ends[1])) for ends in entries if len(ends) == 2]
    graph = Graph.build("Small graph", ids, pairs)
    labels = _entries(sketch.labels, ":")
    if not labels:
        return graph
    if any(len(label) != 2 or label[0] not in ids for label in labels):
        raise UserError("Write labels as a node's id, a colon and its class: a:red,b:blue.")
    class_of = {label[0]: label[1] for label in labels}
    column = Categories.from_texts("class", [class_of.get(node, "") for node in ids])
    return replace(graph, node_table=Table((column,), label=column.name))


def _entries(text: str, joiner: str) -> list[list[str]]:
    split = ([part.strip() for part in entry.split(joiner)] for entry in text.split(","))
    return [kept for parts in split if (kept := [part for part in parts if part])]
