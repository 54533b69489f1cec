"""What the edges alone say of each node, and of a grouping of nodes. Direction is left aside."""

from typing import Any

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph

_WALK_SIGNALS = 32
_WALK_STEPS = 32
_PAGERANK_STEPS = 30
_DAMPING = 0.85
_POWER_ITERATIONS = 40
PROPERTY_COUNT = 3 + _WALK_SIGNALS


def symmetric_adjacency(graph: Graph) -> sparse.csr_array:
    weights = np.ones(graph.edge_count) if graph.weights is None else graph.weights
    sizes = np.abs(np.nan_to_num(weights, nan=1.0))
    one_way = sparse.csr_array((sizes, graph.edges), shape=(graph.node_count,) * 2)
    return one_way + one_way.T


def unit_rows(matrix: Any, norm: str = "l2") -> Any:
    """Dense or sparse. A row of zeros stays so."""
    from sklearn.preprocessing import normalize

    return normalize(matrix, norm)


def modularity(adjacency: sparse.csr_array, clusters: Ints) -> float:
    """The share of edge weight inside clusters, less the share that chance would put there."""
    entries, total = adjacency.tocoo(), adjacency.sum()
    if total == 0:
        return 0.0
    inside = entries.data[clusters[entries.row] == clusters[entries.col]].sum()
    volumes = np.bincount(clusters, weights=adjacency.sum(axis=1))
    return float(inside / total - np.square(volumes / total).sum())


def spectral_coordinates(adjacency: sparse.csr_array, count: int) -> Floats:
    """The leading eigenvectors of the normalised adjacency, one a column.

    Every degree is raised by the mean one (Qin and Rohe, 2013), or else each tiny component
    would claim an eigenvector for itself.
    """
    from sklearn.utils.extmath import randomized_svd

    degrees = adjacency.sum(axis=1)
    scale = sparse.diags_array((degrees + (degrees.mean() or 1)) ** -0.5)
    affinity = scale @ adjacency @ scale
    # The shift leaves no eigenvalue negative, so the largest singular values are the leading ones.
    shifted = affinity + sparse.eye_array(len(degrees))
    count = min(count, len(degrees))
    return randomized_svd(shifted, count, n_iter=_POWER_ITERATIONS, random_state=0)[0]


def node_properties(adjacency: sparse.csr_array) -> Floats:
    """Standardised, shape (nodes, `PROPERTY_COUNT`).

    Local: the log degree, and its mean over the neighbours. Global: the log PageRank, and a
    random projection of where a lazy walk from the node ends, which places it in the graph.
    """
    degrees, step = adjacency.sum(axis=1), unit_rows(adjacency, "l1")
    rank = np.ones(len(degrees))
    for _ in range(_PAGERANK_STEPS):
        rank = 1 - _DAMPING + _DAMPING * (step.T @ rank)
    signals = np.random.default_rng(0).normal(size=(len(degrees), _WALK_SIGNALS))
    signals -= np.average(signals, axis=0, weights=degrees + 1e-9)
    for _ in range(_WALK_STEPS):
        signals = (signals + step @ signals) / 2
    local = np.log1p(degrees)
    properties = np.column_stack([local, step @ local, np.log(rank), unit_rows(signals)])
    return (properties - properties.mean(axis=0)) / np.maximum(properties.std(axis=0), 1e-6)
