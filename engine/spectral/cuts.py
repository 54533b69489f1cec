"""Groups of nodes that the lowest eigenvectors give."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from engine.graphs.arrays import Ints
from engine.spectral.eigenpairs import TIE
from engine.spectral.laplacian import degrees_of
from engine.spectral.spectrum import Spectrum

_MOST_POINTS_FITTED = 10_000


@dataclass(frozen=True)
class Cut:
    weight: float
    """Of the edges between groups."""
    conductance: float
    """The greatest share of a group's degrees that leads out of it."""


def fiedler_sides(spectrum: Spectrum) -> Ints:
    """1 where the second eigenvector is positive, and 0 elsewhere."""
    return (spectrum.columns(1, 2)[:, 0] > TIE).astype(np.int64)


def spectral_clusters(spectrum: Spectrum, count: int) -> Ints:
    """k-means on the first vectors' rows at unit length (Ng, Jordan and Weiss, 2001).

    Clusters are numbered from the largest down.
    """
    points = normalize(spectrum.columns(0, count)).round(9)
    fitted = points[np.random.default_rng(0).permutation(len(points))[:_MOST_POINTS_FITTED]]
    count = min(count, len(np.unique(fitted, axis=0)))
    clusters = KMeans(count, n_init=8, random_state=0).fit(fitted).predict(points)
    return np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]


def measure_cut(adjacency: sparse.csr_array, groups: Ints) -> Cut:
    entries = abs(adjacency).tocoo()
    crossing = entries.data * (groups[entries.row] != groups[entries.col])
    volumes = np.bincount(groups, degrees_of(adjacency))
    leaving = np.bincount(groups[entries.row], crossing, len(volumes))
    return Cut(float(crossing.sum() / 2), float((leaving / np.where(volumes, volumes, 1)).max()))
