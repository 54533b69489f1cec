"""Checks that a record read from a file points only at things that exist."""

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.limits import check_counts
from engine.graphs.record import Graph
from engine.graphs.table import MISSING, Categories, Vectors
from engine.training.run import Run


def check_graph(graph: Graph) -> None:
    check_counts(graph.name, nodes=graph.node_count, edges=graph.edge_count)
    _require(graph.edges.shape == (2, graph.edge_count) and _within(graph.edges, graph.node_count))
    _require(graph.positions is None or graph.positions.shape == (graph.node_count, 2))
    items = graph.graph_count if graph.members else graph.node_count
    _require(graph.split is None or graph.split.shape == (items,))
    columns = [*graph.node_table.columns, *graph.edge_table.columns, graph.edge_types]
    if members := graph.members:
        _require(members.of_node.shape == (graph.node_count,) and _within(members.of_node, items))
        _require(all(len(column) == items for column in members.table.columns))
        columns += members.table.columns
    for column in columns:
        if isinstance(column, Categories):
            _require(_within(column.codes, len(column.categories), lowest=MISSING))
        elif isinstance(column, Vectors):
            _require(column.matrix.shape[1] == len(column.names))
    if hyperedges := graph.hyperedges:
        nodes, owners = hyperedges.incidence
        _require(_within(nodes, graph.node_count) and _within(owners, len(hyperedges.ids)))
    if graph.inner:
        _require(graph.inner.members is not None)
        check_graph(graph.inner)


def check_run(run: Run) -> None:
    check_graph(run.graph)
    _require(run.predictions.ndim == 2 and 0 <= run.best_epoch <= len(run.history))


def _within(indices: Ints, count: int, lowest: int = 0) -> bool:
    is_whole = np.issubdtype(indices.dtype, np.integer)
    return bool(is_whole and ((indices >= lowest) & (indices < count)).all())


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the record contradicts itself")
