"""The part of a graph that is drawn: all of it, or a neighbourhood if it is too large."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.graphs.arrays import Bools, Ints
from engine.graphs.layout import LAYOUT_LIMIT
from engine.graphs.record import Graph

MOST_EDGES = 100_000
EXCERPT_NODES = 1_500
EXCERPT_EDGES = 8_000
_MOST_HOPS = 30


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a graph's nodes, or of its edges, that are drawn."""

    drawn: Ints
    place: Ints
    """For each row of the whole graph, its position in `drawn`; -1 if it is left out."""

    @classmethod
    def of(cls, drawn: Ints, count: int) -> Rows:
        place = np.full(count, -1, dtype=np.int32)
        place[drawn] = np.arange(len(drawn))
        return cls(drawn, place)

    @property
    def complete(self) -> bool:
        return len(self.drawn) == len(self.place)


@dataclass(frozen=True, eq=False)
class Excerpt:
    nodes: Rows
    edges: Rows
    note: str = ""
    """Says "n of N nodes" when something is left out."""


def too_large(graph: Graph) -> bool:
    return graph.node_count > LAYOUT_LIMIT or graph.edge_count > MOST_EDGES


def whole(graph: Graph) -> Excerpt:
    return Excerpt(
        Rows.of(np.arange(graph.node_count), graph.node_count),
        Rows.of(np.arange(graph.edge_count), graph.edge_count),
    )


def neighbourhood(graph: Graph, centre: int) -> Excerpt:
    """The nodes nearest to `centre`, as many as stay legible, and the edges among them."""
    nearest = nearest_first(graph, centre)
    ends = Rows.of(nearest, graph.node_count).place[graph.edges]
    inside = np.flatnonzero(ends.min(axis=0) >= 0)
    farther_end = ends[:, inside].max(axis=0)
    count = len(nearest)
    if len(inside) > EXCERPT_EDGES:
        count = max(1, int(np.sort(farther_end)[EXCERPT_EDGES]))
    return Excerpt(
        Rows.of(np.sort(nearest[:count]), graph.node_count),
        Rows.of(inside[farther_end < count][:EXCERPT_EDGES], graph.edge_count),
        f"{count:,} of {graph.node_count:,} nodes, around {graph.display_names[centre]}",
    )


def drawn_rows(graph: Graph, centre: int) -> Ints:
    """The nodes that are drawn while this one is selected."""
    if too_large(graph):
        return neighbourhood(graph, centre).nodes.drawn
    return np.arange(graph.node_count)


def nearest_first(graph: Graph, centre: int) -> Ints:
    reached = np.zeros(graph.node_count, dtype=bool)
    reached[centre] = True
    order = np.array([centre])
    for _ in range(_MOST_HOPS):
        new = np.flatnonzero(_adjacent(graph, reached) & ~reached)
        reached[new] = True
        order = np.concatenate([order, new])
        if not new.size or len(order) >= EXCERPT_NODES:
            break
    return order[:EXCERPT_NODES]


def _adjacent(graph: Graph, chosen: Bools) -> Bools:
    adjacent = np.zeros_like(chosen)
    sources, targets = graph.edges
    adjacent[targets[chosen[sources]]] = True
    adjacent[sources[chosen[targets]]] = True
    if graph.hyperedges is not None:
        members, owners = graph.hyperedges.incidence
        adjacent[members[np.isin(owners, owners[chosen[members]])]] = True
    return adjacent
