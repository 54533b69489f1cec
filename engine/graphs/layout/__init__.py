"""Positions for nodes. A layout reads the structure alone, never features or labels."""

from dataclasses import replace

import numpy as np

from engine.graphs.arrays import Floats
from engine.graphs.cache import cached_arrays
from engine.graphs.layout.components import lay_out_components
from engine.graphs.layout.newcomers import place_newcomers
from engine.graphs.molecules import molecule_positions
from engine.graphs.record import Graph
from engine.graphs.statistics import links

LAYOUT_LIMIT = 20_000
"""The most nodes that are drawn at once."""

_CACHED_FROM = 150
_CACHE_TOPIC = "layout-4"


def with_positions(graph: Graph) -> Graph:
    """The graph with every node placed. Positions that it already has stay as they are.

    Each member of a collection is laid out around its own origin. A graph past `LAYOUT_LIMIT`
    comes back unchanged: lay out the neighbourhood or the member that is to be drawn.
    """
    placed = graph.positions is not None and np.isfinite(graph.positions).all()
    if placed or graph.node_count > LAYOUT_LIMIT:
        return graph
    if graph.graph_count <= 1:
        return replace(graph, positions=_positions(graph))
    members = (graph.take_members(np.array([row])) for row in range(graph.graph_count))
    return replace(graph, positions=np.vstack([_positions(member) for member in members]))


def _positions(graph: Graph) -> Floats:
    if graph.node_count == 0:
        return np.empty((0, 2))
    if graph.positions is not None and np.isfinite(graph.positions).all(axis=1).any():
        return place_newcomers(links(graph), graph.positions)
    if graph.molecular:
        return molecule_positions(graph)
    # A hyperedge is laid out as an unseen hub, which pulls its members together.
    linked = links(graph)
    if graph.node_count < _CACHED_FROM:
        return lay_out_components(linked)[: graph.node_count]
    structure = np.concatenate([linked.indptr, linked.indices], dtype=np.int64).tobytes()
    (points,) = cached_arrays(_CACHE_TOPIC, structure, lambda: (lay_out_components(linked),))
    return points[: graph.node_count]
