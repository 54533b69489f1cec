"""How far apart two sets of graphs are: maximum mean discrepancy, as in You et al. (2018)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from engine.generate.shapes import Shape
from engine.graphs.arrays import Floats, Ints

CLUSTERING_BINS = 100
_DEGREE_SIGMA, _CLUSTERING_SIGMA = 1.0, 0.1


@dataclass(frozen=True)
class Discrepancy:
    degree: float
    clustering: float


def discrepancy(one: Sequence[Shape], other: Sequence[Shape]) -> Discrepancy:
    bins = max(shape.size for shape in (*one, *other))
    return Discrepancy(
        mmd(degree_histograms(one, bins), degree_histograms(other, bins), 1, _DEGREE_SIGMA),
        mmd(
            clustering_histograms(one),
            clustering_histograms(other),
            1 / CLUSTERING_BINS,
            _CLUSTERING_SIGMA,
        ),
    )


def mmd(one: Floats, other: Floats, bin_width: float, sigma: float) -> float:
    """The squared, biased form, with a Gaussian of the earth mover's distance as its kernel.

    Each row is a histogram that sums to 1.
    """

    def mean_kernel(left: Floats, right: Floats) -> float:
        moved = cdist(left.cumsum(axis=1), right.cumsum(axis=1), "cityblock") * bin_width
        return float(np.exp(-(moved**2) / (2 * sigma**2)).mean())

    return mean_kernel(one, one) + mean_kernel(other, other) - 2 * mean_kernel(one, other)


def degree_histograms(shapes: Sequence[Shape], bins: int) -> Floats:
    return np.stack([_shares(np.count_nonzero(one.links, axis=1), bins) for one in shapes])


def clustering_histograms(shapes: Sequence[Shape], bins: int = CLUSTERING_BINS) -> Floats:
    return np.stack([_shares(_clustering_bins(shape, bins), bins) for shape in shapes])


def _clustering_bins(shape: Shape, bins: int) -> Ints:
    """In whole numbers, so that a coefficient on the edge of a bin never falls short of it."""
    linked = (shape.links > 0).astype(np.int64)
    degrees, closed = linked.sum(axis=1), (linked @ linked * linked).sum(axis=1)
    return np.minimum(closed * bins // np.maximum(degrees * (degrees - 1), 1), bins - 1)


def _shares(bin_of_node: Ints, bins: int) -> Floats:
    return np.bincount(bin_of_node, minlength=bins) / len(bin_of_node)
