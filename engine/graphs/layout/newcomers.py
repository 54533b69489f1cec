"""Places the nodes that lack a position among those that have one."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from engine.graphs.arrays import Bools, Floats
from engine.graphs.layout.components import lay_out_components
from engine.graphs.layout.spacing import sunflower

_SPOTS = sunflower(400)
_CLEARANCE = 0.6
_MOST_WAVES = 50


def place_newcomers(links: sparse.csr_array, positions: Floats) -> Floats:
    """Fill in the NaN rows: beside placed neighbours, or else to the right of the drawing."""
    points = np.full((links.shape[0], 2), np.nan)
    points[: len(positions)] = positions
    placed: Bools = np.isfinite(points.sum(axis=1))
    unit = _typical_length(links, points, placed)
    if (~placed).sum() > max(placed.sum(), _MOST_WAVES):
        return _fitted_layout(links, points, placed, unit)[: len(positions)]
    for _ in range(_MOST_WAVES):
        placed_neighbours = links @ placed.astype(float)
        wave = np.flatnonzero(~placed & (placed_neighbours > 0))
        if not len(wave):
            break
        sums = links[wave] @ np.where(placed[:, None], points, 0)
        points[wave] = _free_spots(sums / placed_neighbours[wave, None], points[placed], unit)
        placed[wave] = True
    if not placed.all():
        apart = lay_out_components(links[~placed][:, ~placed]) * unit
        corner = points[placed].max(axis=0) + np.array([unit, 0])
        points[~placed] = apart + corner - np.array([apart[:, 0].min(), apart[:, 1].max()])
    return points[: len(positions)]


def _fitted_layout(links: sparse.csr_array, points: Floats, placed: Bools, unit: float) -> Floats:
    """When most nodes are new: a fresh layout, moved, turned and scaled onto the placed ones."""
    fresh, stored = (one @ np.array([1, 1j]) for one in (lay_out_components(links), points[placed]))
    fresh -= fresh[placed].mean()
    centred = stored - stored.mean()
    turn = np.exp(1j * np.angle(np.vdot(fresh[placed], centred)))
    scale = centred.std() / fresh[placed].std() if centred.any() else unit
    fitted = stored.mean() + scale * turn * fresh
    return np.where(placed[:, None], points, np.column_stack([fitted.real, fitted.imag]))


def _typical_length(links: sparse.csr_array, points: Floats, placed: Bools) -> float:
    """Stored positions come in any unit, so distances are measured against their edges."""
    sources, targets = links.nonzero()
    lengths = np.linalg.norm(points[sources] - points[targets], axis=1)
    lengths = lengths[np.isfinite(lengths) & (lengths > 0)]
    if len(lengths):
        return float(np.median(lengths))
    return float(np.ptp(points[placed], axis=0).max() / np.sqrt(placed.sum())) or 1.0


def _free_spots(wishes: Floats, taken: Floats, unit: float) -> Floats:
    """For each wish, the nearest spot with room around it, or failing that the roomiest."""
    tree, clearance = KDTree(taken), _CLEARANCE * unit
    chosen = np.empty_like(wishes)
    for index, wish in enumerate(wishes):
        spots = wish + _SPOTS * unit / 4
        room = tree.query(spots)[0]
        rivals = chosen[:index][np.abs(chosen[:index] - wish).max(axis=1) < 5 * unit]
        if len(rivals):
            room = np.minimum(room, KDTree(rivals).query(spots)[0])
        chosen[index] = spots[np.argmax(np.minimum(room, clearance))]
    return chosen
