"""Graphs made ready in a worker, so that the user can look before they replace their work."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from engine.graphs.datasets import load_dataset
from engine.graphs.generators import generate_graph
from engine.graphs.layout import with_positions
from engine.graphs.readers import Choices, Reading, Upload, read_graph
from engine.graphs.record import Graph
from engine.graphs.transforms import TRANSFORMS
from engine.options import Value
from engine.workspace import archive
from engine.workspace.jobs import TrainingRequest

Report = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Candidate:
    graph: Graph
    shown: Graph
    """The graph itself, or one member of a collection; laid out."""
    reading: Reading | None = None


def dataset_job(name: str, changes: Mapping[str, Value], report: Report) -> Candidate:
    report(0.15)
    return _laid_out(load_dataset(name, changes), report)


def generator_job(name: str, changes: Mapping[str, Value], report: Report) -> Candidate:
    return _laid_out(generate_graph(name, changes), report)


def file_job(file: Upload, nodes: Upload | None, choices: Choices, report: Report) -> Candidate:
    report(0.15)
    reading = read_graph(file, nodes, choices)
    return _laid_out(reading.graph, report, reading)


def saved_file_job(file: Upload, report: Report) -> Candidate:
    work = archive.load(file.content, file.name)
    return _laid_out(work if isinstance(work, Graph) else work.graph, report)


def transform_job(
    graph: Graph,
    name: str,
    changes: Mapping[str, Value],
    selected: Sequence[str],
    member: str | None,
    report: Report,
) -> Candidate:
    transform = TRANSFORMS[name]
    report(0.15)
    changed = transform.apply(graph, transform.options.updated(changes), selected)
    return _laid_out(changed, report, member=member)


def first_training(graph: Graph) -> TrainingRequest | None:
    """A model and a task that suit this kind of graph; None if it has nothing to learn from."""
    has_node_label = graph.node_table.label is not None
    if graph.members is not None and not has_node_label:
        labelled = graph.members.table.label is not None
        return TrainingRequest("gin") if labelled and graph.graph_count > 1 else None
    model = "nested" if graph.inner else "hgnn" if graph.hyperedges else "gcn"
    if has_node_label or graph.edge_table.label is not None:
        return TrainingRequest(model)
    if graph.edge_count == 0 and graph.hyperedges is None:
        return None
    if graph.edge_types is not None:
        return TrainingRequest("rgcn", "link")
    return TrainingRequest(model, "cluster")


def _laid_out(
    graph: Graph, report: Report, reading: Reading | None = None, member: str | None = None
) -> Candidate:
    report(0.6)
    if graph.members is None or graph.graph_count == 1:
        graph = with_positions(graph)
        return Candidate(graph, graph, reading)
    ids = graph.members.ids
    shown = graph.member(member if member in ids else ids[0])
    return Candidate(graph, with_positions(shown), reading)
