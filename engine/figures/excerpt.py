"""The part that is drawn of a graph too large to draw whole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.figures.incidence import incidence_of
from engine.graphs.arrays import Floats, Ints
from engine.graphs.layout import LAYOUT_LIMIT
from engine.graphs.record import Graph

MOST_EDGES = 100_000
NEAR_NODES = 1_500
EXCERPT_NODES = 3_000
EXCERPT_EDGES = 16_000


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a graph's nodes, or of its edges, that are drawn, in rising order."""

    drawn: Ints
    count: int
    """How many the whole graph has."""

    @classmethod
    def all(cls, count: int) -> Rows:
        return cls(np.arange(count), count)

    @property
    def complete(self) -> bool:
        return len(self.drawn) == self.count

    def places(self, rows: ArrayLike) -> Ints:
        """The position of each row in `drawn`; -1 if it is left out."""
        wanted = np.asarray(rows, dtype=np.int64)
        if self.complete:
            return wanted
        found = np.searchsorted(self.drawn, wanted)
        return np.where(np.append(self.drawn, -1)[found] == wanted, found, -1)


@dataclass(frozen=True, eq=False)
class Excerpt:
    nodes: Rows
    edges: Rows
    graph: Graph
    """Those rows as a graph of their own, with every node placed."""
    note: str
    """Says "n of N nodes"."""
    hidden: Ints
    """For each drawn node, how many of its edges and hyperedges lead out of the excerpt."""

    def brought_in(self, places: Floats, whole: Graph) -> Floats:
        """Places meant for a drawing of the whole graph, scaled into this one's room."""
        given, own = drawing_bounds(whole), drawing_bounds(self.graph)
        scale = (np.ptp(own, axis=0).max() or 1) / (np.ptp(given, axis=0).max() or 1)
        return own.mean(axis=0) + (places - given.mean(axis=0)) * scale


def drawing_bounds(graph: Graph) -> Floats:
    """The lowest and the highest corner; of the unit square if the graph has no layout."""
    drawn = np.eye(2) if graph.positions is None else graph.positions
    return np.array([np.nanmin(drawn, axis=0), np.nanmax(drawn, axis=0)])


def too_large(graph: Graph) -> bool:
    return graph.node_count > LAYOUT_LIMIT or graph.edge_count > MOST_EDGES


def induced(graph: Graph, ranked: Ints) -> tuple[Rows, Rows]:
    """As many of these distinct nodes as fit, from the first on, and all the edges among them."""
    ranked = ranked[:EXCERPT_NODES]
    order = np.argsort(ranked)
    edges = incidence_of(graph).edges_at(ranked)
    ends = Rows(ranked[order], graph.node_count).places(graph.edges[:, edges])
    inside = ends.min(axis=0) >= 0
    edges, later_end = edges[inside], order[ends[:, inside]].max(axis=0)
    count = len(ranked)
    if len(edges) > EXCERPT_EDGES:
        count = max(1, int(np.sort(later_end)[EXCERPT_EDGES]))
    return (
        Rows(np.sort(ranked[:count]), graph.node_count),
        Rows(edges[later_end < count][:EXCERPT_EDGES], graph.edge_count),
    )


def drawn_rows(graph: Graph, centre: int) -> Ints:
    """The nodes that a view should cover while this one is selected."""
    if too_large(graph):
        return induced(graph, nearest_first(graph, centre))[0].drawn
    return np.arange(graph.node_count)


def nearest_first(graph: Graph, centre: int, most: int = NEAR_NODES) -> Ints:
    """By hops, and by row within one hop."""
    incidence = incidence_of(graph)
    order = rim = np.array([centre])
    while rim.size and len(order) < most:
        rim = np.setdiff1d(incidence.neighbours(rim), order, assume_unique=True)
        order = np.concatenate([order, rim])
    return order[:most]
