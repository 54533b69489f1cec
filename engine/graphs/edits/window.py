"""The rows that an editable table shows of a graph too large to list whole."""

from collections.abc import Sequence

import numpy as np

from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph

MOST_ROWS = 500


def node_window(graph: Graph, node_ids: Sequence[str], edge_ids: Sequence[int]) -> Graph:
    """The selected nodes, then their neighbours, then the first of the rest."""
    if graph.node_count <= MOST_ROWS:
        return graph
    chosen, near = _chosen(graph, node_ids), np.zeros(graph.node_count, dtype=bool)
    touched = chosen[graph.edges].any(axis=0) | np.isin(graph.edge_ids, edge_ids)
    near[graph.edges[:, touched]] = True
    return graph.take_nodes(_first(chosen, near))


def edge_window(graph: Graph, node_ids: Sequence[str], edge_ids: Sequence[int]) -> Graph:
    """The selected edges, then those at the selected nodes, then the first of the rest."""
    if graph.edge_count <= MOST_ROWS:
        return graph
    at_source, at_target = _chosen(graph, node_ids)[graph.edges]
    return graph.take_edges(_first(np.isin(graph.edge_ids, edge_ids), at_source | at_target))


def _chosen(graph: Graph, node_ids: Sequence[str]) -> Bools:
    chosen = np.zeros(graph.node_count, dtype=bool)
    chosen[[graph.node_row(node_id) for node_id in node_ids]] = True
    return chosen


def _first(chosen: Bools, near: Bools) -> Ints:
    groups = (chosen, near & ~chosen, ~(near | chosen))
    return np.concatenate([np.flatnonzero(group)[:MOST_ROWS] for group in groups])[:MOST_ROWS]
