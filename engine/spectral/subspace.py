"""A connected graph's lowest eigenpairs by block iteration, which suits a GPU.

Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky, 2006). A block finds every
copy of a repeated eigenvalue. The host is asked only between rounds, never within a filter.
"""

import math
import warnings
from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from engine.graphs.arrays import Floats

_TOLERANCE = 1e-9
"""On the length of each residual L v − λ v."""
_MOST_ROUNDS = 60
_SPARE_VECTORS = 16
_GAIN = 1e5
"""Of one filter at the eigenvalue 0. Much more would drown the block's last vectors in rounding."""
_HIGHEST_DEGREE = 2000


def lowest_by_blocks(
    laplacian: sparse.csr_array, count: int, device: str, report: Callable[[float], None]
) -> tuple[Floats, Floats] | None:
    """The eigenvalues must lie from 0 to 2. None if the iteration does not settle."""
    size = laplacian.shape[0]
    matrix = _on_device(laplacian, device)
    width = min(size, count + max(_SPARE_VECTORS, count // 2))
    block = torch.tensor(np.random.default_rng(0).normal(size=(size, width)), device=device)
    done = 0.0
    for _ in range(_MOST_ROUNDS):
        values, block, residuals = _best_within(matrix, block)
        highest, error = torch.stack([values[-1], residuals[:count].max()]).tolist()
        if error < _TOLERANCE:
            return values[:count].cpu().numpy(), block[:, :count].cpu().numpy()
        done = max(done, math.log(error) / math.log(_TOLERANCE))
        report(done)
        block = _filtered(matrix, block, min(1.1 * highest, (highest + 1.99) / 2))
    return None


def _on_device(laplacian: sparse.csr_array, device: str) -> Tensor:
    parts = (laplacian.indptr.astype(np.int64), laplacian.indices.astype(np.int64), laplacian.data)
    starts, columns, values = (torch.tensor(part, device=device) for part in parts)
    with warnings.catch_warnings(action="ignore"):  # torch calls this layout a beta.
        return torch.sparse_csr_tensor(starts, columns, values, laplacian.shape)


def _best_within(matrix: Tensor, block: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The Ritz values and vectors of the block's span, ascending, and their residuals' lengths."""
    basis = torch.linalg.qr(block).Q.contiguous()
    moved = matrix @ basis
    values, rotation = torch.linalg.eigh(basis.T @ moved)
    vectors = basis @ rotation
    return values, vectors, (moved @ rotation - vectors * values).norm(dim=0)


def _filtered(matrix: Tensor, block: Tensor, edge: float) -> Tensor:
    """By the Chebyshev polynomial that stays within ±1 from `edge` to 2, and is steep below."""
    centre, radius = (2 + edge) / 2, (2 - edge) / 2
    growth = math.acosh(max(centre / radius, 1 + 1e-12))
    degree = min(math.ceil(math.acosh(_GAIN) / growth), _HIGHEST_DEGREE)
    previous, current = block, (centre * block - matrix @ block) / radius
    for _ in range(degree - 1):
        previous, current = current, (centre * current - matrix @ current) * (2 / radius) - previous
    return current
