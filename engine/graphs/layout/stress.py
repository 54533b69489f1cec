"""Layouts whose distances follow those along the graph."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from engine.graphs.arrays import Floats

_PIVOTS = 50
_STEPS = 300
_BRIDGE_STRETCH = 1.2


def pivot_layout(lengths: sparse.csr_array) -> Floats:
    """Classical scaling of the distances to a few far-apart nodes (Brandes and Pich, 2006)."""
    nearest = np.full(lengths.shape[0], np.inf)
    columns = []
    for _ in range(min(_PIVOTS, len(nearest))):
        columns.append(csgraph.dijkstra(lengths, indices=int(nearest.argmax())))
        nearest = np.minimum(nearest, columns[-1])
    squares = np.column_stack(columns) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = squares @ np.linalg.eigh(squares.T @ squares)[1][:, [-1, -2]]
    return points / points[:, 0].std()


def stress_layout(links: sparse.csr_array, attempts: int) -> Floats:
    """Stress majorisation (Gansner, Koren and North, 2004) of a small connected graph."""
    lengths = _edge_lengths(links)
    wanted = csgraph.dijkstra(lengths)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    outline, rng = pivot_layout(lengths), np.random.default_rng(0)
    starts = [outline + rng.normal(scale=0.01 * 6**k, size=outline.shape) for k in range(attempts)]
    results = [_majorise(start, wanted, weights, inverse) for start in starts]
    return min(results, key=lambda result: result[0])[1]


def _majorise(
    points: Floats, wanted: Floats, weights: Floats, inverse: Floats
) -> tuple[float, Floats]:
    stress = np.inf
    for _ in range(_STEPS):
        distances = cdist(points, points)
        previous, stress = stress, float((weights * (distances - wanted) ** 2).sum())
        if previous - stress < 1e-5 * stress + 1e-9:
            break
        pull = weights * wanted / np.maximum(distances, 1e-9)
        points = inverse @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    return stress, points


def _edge_lengths(links: sparse.csr_array) -> sparse.csr_array:
    """Edges whose ends share few neighbours are longer, which sets communities apart."""
    sources, targets = links.nonzero()
    degrees = links.sum(axis=1)
    shared = (links @ links).toarray()[sources, targets]
    # The floor keeps one triangle from counting as a community, which would skew small shapes.
    overlap = shared / np.maximum(np.sqrt((degrees[sources] - 1) * (degrees[targets] - 1)), 3)
    lengths = 1 + _BRIDGE_STRETCH * (1 - overlap)
    return sparse.csr_array((lengths / np.median(lengths), (sources, targets)), shape=links.shape)
