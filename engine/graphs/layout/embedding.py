"""The layout of large graphs, which gathers each community in a region of its own.

It is t-SNE with the graph's edges as the neighbours. Repulsion between all pairs is a
convolution on a mesh, so that a step costs time in proportion to the number of edges.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from engine.graphs.arrays import Floats
from engine.graphs.layout.stress import pivot_layout

_STAGES = ((150, 8.0), (150, 3.0), (40, 2.0))
"""Steps, and how much attraction is exaggerated: communities form first, and then unfold."""
_LEAST_EXAGGERATION = 0.7
_MOMENTUM = 0.8
_CELL = 0.4
_MOST_CELLS = 192
_MOST_EDGES = 200_000


def embedding_layout(links: sparse.csr_array) -> Floats:
    """Positions for a connected graph, in no particular unit."""
    count = links.shape[0]
    rng = np.random.default_rng(0)
    sources, targets, affinity = _affinities(links, rng)
    outline = pivot_layout(links)
    start = 3 * (outline / (outline.std(axis=0) + 1e-3)).clip(-3, 3)
    start += rng.normal(scale=0.3, size=start.shape)
    points = start[:, 0] + 1j * start[:, 1]
    velocity = np.zeros_like(points)
    # A hub feels the pull of many edges, and would overshoot with everyone else's step.
    rate = 1 / np.bincount(np.r_[sources, targets], np.r_[affinity, affinity], count).clip(1)
    ceiling = np.inf
    for steps, exaggeration in _STAGES:
        for _ in range(steps):
            offsets = points[targets] - points[sources]
            pull = affinity * offsets / (1 + offsets.real**2 + offsets.imag**2)
            force = _sum_at(sources, pull, count) - _sum_at(targets, pull, count)
            force += _repulsion(points) / min(exaggeration, ceiling)
            velocity = _MOMENTUM * velocity + rate * force
            points = points + velocity
            # A well-mixed graph falls to a line under the pull that suits one with communities.
            if _thickness(points) < 1:
                ceiling = max(_LEAST_EXAGGERATION, 0.95 * min(ceiling, exaggeration))
    return np.column_stack([points.real, points.imag])


def _affinities(
    links: sparse.csr_array, rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    """Each edge once, with its share of its two ends' attention; a sample, if they are many."""
    sources, targets = sparse.triu(links).nonzero()
    share = 0.5 / links.sum(axis=1)
    affinity = share[sources] + share[targets]
    chance = np.minimum(affinity * _MOST_EDGES / affinity.sum(), 1)
    if len(affinity) <= _MOST_EDGES:
        return sources, targets, affinity
    kept = rng.random(len(chance)) < chance
    return sources[kept], targets[kept], affinity[kept] / chance[kept]


def _thickness(points: NDArray[Any]) -> float:
    """The interquartile range across the narrowest direction."""
    plane = np.stack([points.real, points.imag])
    low, high = np.quantile(np.linalg.eigh(np.cov(plane))[1][:, 0] @ plane, [0.25, 0.75])
    return float(high - low)


def _sum_at(rows: NDArray[Any], values: NDArray[Any], count: int) -> NDArray[Any]:
    return np.bincount(rows, values.real, count) + 1j * np.bincount(rows, values.imag, count)


def _repulsion(points: NDArray[Any]) -> NDArray[Any]:
    """Each point's push down the slope of the kernel 1 / (1 + d²), summed over all points."""
    plane = np.stack([points.real, points.imag])
    plane -= plane.min(axis=1, keepdims=True)
    # Both sizes move in steps, so that the kernel's transform is seldom computed again.
    cell = _CELL * 1.2 ** max(0, np.ceil(np.log(plane.max() / _CELL / _MOST_CELLS) / np.log(1.2)))
    size = 16 * int((plane.max() / cell + 4) // 16 + 1)
    whole, fraction = np.divmod(plane / cell + 1, 1)
    corners = (whole[0] * size + whole[1]).astype(int) + np.array([[0], [1], [size], [size + 1]])
    along_x, along_y = (np.stack([1 - part, part]) for part in fraction)
    shares = (along_x[:, None] * along_y).reshape(4, -1)
    density = np.bincount(corners.ravel(), shares.ravel(), size * size).reshape(size, size)
    spectrum = fft.rfft2(density.astype(np.float32), (2 * size, 2 * size))
    field = fft.irfft2(spectrum * _kernel_spectrum(size, cell))[:size, :size]
    slope_x, slope_y = np.gradient(field, cell)
    slope = ((slope_x + 1j * slope_y).ravel()[corners] * shares).sum(axis=0)
    return -0.5 * slope * len(points) / (field * density).sum()


@lru_cache(maxsize=4)
def _kernel_spectrum(size: int, cell: float) -> NDArray[Any]:
    squares = (fft.fftfreq(2 * size, 1 / (2 * size)) * cell) ** 2
    return fft.rfft2((1 / (1 + squares[:, None] + squares)).astype(np.float32))
