"""Keeps nodes from covering one another."""

import numpy as np
from scipy.spatial import KDTree

from engine.graphs.arrays import Floats

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_NEIGHBOURS = 6


def sunflower(count: int) -> Floats:
    """Points about one unit apart that fill a disc, from the centre outwards."""
    steps = np.arange(count)
    angles = steps * _GOLDEN_ANGLE
    return 0.6 * np.sqrt(steps)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def push_apart(points: Floats, gap: float, rounds: int) -> Floats:
    """Nudge points away from their nearest neighbours until all are about `gap` apart."""
    # Nodes with the same neighbours can coincide exactly, and then have no direction to part in.
    points = points + np.random.default_rng(0).normal(scale=gap * 1e-4, size=points.shape)
    ranks = list(range(2, min(_NEIGHBOURS + 1, len(points)) + 1))
    for _ in range(rounds):
        distances, nearest = KDTree(points).query(points, ranks)
        if distances.min() > 0.95 * gap:
            break
        push = np.maximum(gap - distances, 0) / distances
        points = points + 0.5 * np.einsum("nk,nkd->nd", push, points[:, None] - points[nearest])
    return points
