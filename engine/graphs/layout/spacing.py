"""Keeps nodes from covering one another."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from engine.graphs.arrays import Floats

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_NEIGHBOURS = 6
_UNFOLDING_STEPS = 60
_ELBOW_ROOM = 1.4


def sunflower(count: int) -> Floats:
    """Points about one unit apart that fill a disc, from the centre outwards."""
    steps = np.arange(count)
    angles = steps * _GOLDEN_ANGLE
    return 0.6 * np.sqrt(steps)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def push_apart(points: Floats, gap: float, rounds: int) -> Floats:
    """Nudge points away from their nearest neighbours until all are about `gap` apart."""
    points = _jittered(points, gap * 1e-4)
    for _ in range(rounds):
        push = _crowding(points, gap)
        if np.abs(push).max() < 0.01 * gap:
            break
        points = points + push / 2
    return points


def unfold(points: Floats, links: sparse.csr_array) -> Floats:
    """Open up tight knots, so that at close range a ring or a house shows its shape.

    Short edges act as springs of unit length, while all points push away their nearest.
    """
    points = _jittered(points, 0.1)
    sources, targets = sparse.triu(links).nonzero()
    sparse_end = np.minimum(*links.sum(axis=1)[[sources, targets]]) <= _NEIGHBOURS
    sources, targets = sources[sparse_end], targets[sparse_end]
    identity = sparse.eye_array(len(points), format="csr")
    ends = identity[sources] - identity[targets]
    shares = sparse.csr_array(ends.T / np.maximum(abs(ends).sum(axis=0), 2)[:, None])
    for _ in range(_UNFOLDING_STEPS):
        offsets = ends @ points
        lengths = np.hypot(*offsets.T)[:, None]
        stretch = (lengths - 1) / lengths / (1 + (lengths / 3) ** 4)
        points = points - shares @ (stretch * offsets) / 2 + _crowding(points, _ELBOW_ROOM) / 4
    return points


def _jittered(points: Floats, scale: float) -> Floats:
    """Nodes with the same neighbours can coincide, and then have no direction to part in."""
    return points + np.random.default_rng(0).normal(scale=scale, size=points.shape)


def _crowding(points: Floats, gap: float) -> Floats:
    ranks = list(range(2, min(_NEIGHBOURS + 1, len(points)) + 1))
    distances, nearest = KDTree(points).query(points, ranks)
    push = np.maximum(gap - distances, 0) / distances
    return np.einsum("nk,nkd->nd", push, points[:, None] - points[nearest])
