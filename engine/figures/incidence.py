"""What lies at a few nodes, found in a time that does not grow with the rest of the graph."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Ints
from engine.graphs.record import Graph


class Incidence:
    """Direction is ignored, and the members of a hyperedge are each other's neighbours."""

    def __init__(self, graph: Graph) -> None:
        self._edges, count = graph.edges, graph.edge_count
        # A column for each edge, turned into rows by a counting sort, which keeps parallel edges.
        ends = np.asarray(graph.edges.T, dtype=np.int32, order="C").ravel()
        starts = np.arange(0, 2 * count + 1, 2, dtype=np.int32)
        by_edge = (np.ones(2 * count, dtype=bool), ends, starts)
        self._edges_at = sparse.csc_array(by_edge, shape=(graph.node_count, count)).tocsr()
        groups = graph.hyperedges
        memberships = np.empty((2, 0), dtype=np.int64) if groups is None else groups.incidence
        self._hyperedges_at = sparse.csr_array(
            (np.ones(memberships.shape[1], dtype=bool), tuple(memberships)),
            shape=(graph.node_count, len(groups.ids) if groups else 0),
        )
        self._members = self._hyperedges_at.T.tocsr()

    def edges_at(self, nodes: Ints) -> Ints:
        """Edge rows, in order and each once."""
        return _distinct(self._edges_at[nodes].indices)

    def neighbours(self, nodes: Ints) -> Ints:
        """Node rows, in order and each once. They may include some of `nodes`."""
        ends = self._edges[:, self._edges_at[nodes].indices].ravel()
        members = self._members[_distinct(self._hyperedges_at[nodes].indices)].indices
        return _distinct(np.concatenate([ends, members]))

    def hyperedges_leaving(self, nodes: Ints) -> Ints:
        """For each of these nodes, how many of its hyperedges reach beyond them."""
        own = self._hyperedges_at[nodes]
        hyperedges, which, inside = np.unique(own.indices, return_inverse=True, return_counts=True)
        sizes = self._members.indptr[hyperedges + 1] - self._members.indptr[hyperedges]
        holders = np.repeat(np.arange(len(nodes)), np.diff(own.indptr))
        return np.bincount(holders[(inside < sizes)[which]], minlength=len(nodes))


_indices: WeakKeyDictionary[Graph, Incidence] = WeakKeyDictionary()


def incidence_of(graph: Graph) -> Incidence:
    if graph not in _indices:
        _indices[graph] = Incidence(graph)
    return _indices[graph]


def _distinct(rows: Ints) -> Ints:
    return np.unique(rows).astype(np.int64)
