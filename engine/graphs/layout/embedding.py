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

_STAGES = ((100, 8.0), (200, 2.5))
"""Steps, and how much attraction is exaggerated: communities form first, and then unfold."""
_MOMENTUM = 0.8
_CELL = 0.4
_MOST_CELLS = 192
_MOST_EDGES = 200_000


def embedding_layout(links: sparse.csr_array) -> Floats:
    """Positions for a connected graph, in no particular unit."""
    count = links.shape[0]
    rng = np.random.default_rng(0)
    sources, targets, affinity = _affinities(links, rng)
    start = pivot_layout(links) + rng.normal(scale=0.01, size=(count, 2))
    points = start[:, 0] + 1j * start[:, 1]
    velocity = np.zeros_like(points)
    for steps, exaggeration in _STAGES:
        # A hub feels the pull of many edges, and would overshoot with everyone else's step.
        rate = 1 / np.bincount(np.r_[sources, targets], np.r_[affinity, affinity], count).clip(1)
        for _ in range(steps):
            offsets = points[targets] - points[sources]
            pull = affinity * offsets / (1 + offsets.real**2 + offsets.imag**2)
            force = _sum_at(sources, pull, count) - _sum_at(targets, pull, count)
            force += _repulsion(points) / exaggeration
            velocity = _MOMENTUM * velocity + rate * force
            points = points + velocity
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
