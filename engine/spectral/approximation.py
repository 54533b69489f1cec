"""How closely the Lanczos iteration approximates S = I − L, rank by rank."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from engine.graphs.arrays import Floats
from engine.spectral.lanczos import lanczos


@dataclass(frozen=True, eq=False)
class Approximations:
    """A row for each rank from 1. Errors are relative to the size of the exact answer."""

    diffused: Floats
    """Shape (ranks, nodes): Q Tᵗ Qᵀ x, which stands for Sᵗ x."""
    exact: Floats
    diffusion_errors: Floats
    matrix_errors: Floats
    """Of Q T Qᵀ as S, in the Frobenius norm."""


def approximate(laplacian: sparse.csr_array, row: int, power: int, rank: int) -> Approximations:
    """From x = 1 at one node. The ranks end early if the iteration runs out of directions."""
    size = laplacian.shape[0]
    affinity = sparse.csr_array(sparse.eye_array(size) - laplacian)
    exact = start = np.eye(1, size, row)[0]
    for _ in range(power):
        exact = affinity @ exact
    columns, tridiagonals = lanczos(
        lambda vector: torch.from_numpy(affinity @ vector.numpy()),
        torch.from_numpy(start),
        torch.zeros(size, dtype=torch.int64),
        rank,
    )
    basis = columns.numpy()
    ranks = range(1, int(basis.any(axis=0).sum()) + 1)
    corners = [tridiagonals[0, :one, :one].numpy() for one in ranks]
    diffused = np.stack(
        [basis[:, : len(corner)] @ np.linalg.matrix_power(corner, power)[0] for corner in corners]
    )
    # Q is orthonormal and T = Qᵀ S Q, so what T holds of S's squared norm is missing no more.
    held = np.array([np.square(corner).sum() for corner in corners])
    return Approximations(
        diffused,
        exact,
        np.linalg.norm(diffused - exact, axis=1) / (np.linalg.norm(exact) or 1),
        np.sqrt((1 - held / (np.square(affinity.data).sum() or 1)).clip(0)),
    )
