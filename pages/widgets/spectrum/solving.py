"""Chooses which Laplacian to solve, of which part of the graph, and how far."""

from typing import get_args

import numpy as np

from engine.figures.spectrum.piece import Piece, spectrum_job
from engine.spectral.laplacian import Kind
from engine.spectral.spectrum import Spectrum
from engine.workspace.desk import Desk
from pages.widgets.side import QUICK_UP_TO_NODES, awaited
from pages.widgets.switches import switch

_FEW_COMPONENTS = 8
_ALL_PAIRS_UP_TO_NODES = 3000
_MOST_ENTRIES = 8_000_000


def chosen_kind() -> Kind:
    kinds: dict[str, Kind] = {kind.capitalize(): kind for kind in get_args(Kind)}
    return kinds[switch("Laplacian", list(kinds), "spectrum/kind", labelled=True)]


def solved(desk: Desk, whole: Piece, kind: Kind) -> tuple[Piece, Spectrum]:
    piece = _chosen_piece(whole)
    size = len(piece.rows)
    if size <= QUICK_UP_TO_NODES:
        count, label = size, None
    else:
        count = _chosen_count(size)
        label = f"Finding {count:,} eigenpairs of {size:,} nodes…"
    recipe = (piece.fingerprint, count, kind)
    return piece, awaited(desk, recipe, label, spectrum_job, piece.adjacency, count, kind)


def _chosen_piece(whole: Piece) -> Piece:
    sizes = np.bincount(whole.component)
    if len(sizes) == 1:
        return whole
    # The zeros of many small components would crowd out the rest of the spectrum.
    crowded = len(sizes) > _FEW_COMPONENTS and 2 * sizes.max() > sizes.sum()
    usual = "The largest" if crowded else "All"
    chosen = switch("Part", ("All", "The largest"), "spectrum/part", True, usual)
    return whole if chosen == "All" else whole.largest


def _chosen_count(size: int) -> int:
    counts = {str(count): count for count in (32, 128, 512) if count * size <= _MOST_ENTRIES}
    if size <= _ALL_PAIRS_UP_TO_NODES:
        counts["All"] = size
    return counts[switch("Lowest", list(counts), "spectrum/count", labelled=True)]
