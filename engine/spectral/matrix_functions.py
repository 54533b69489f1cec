"""Functions of small symmetric matrices, with gradients that survive repeated eigenvalues."""

from collections.abc import Callable

import torch
from torch import Tensor

Response = Callable[[Tensor], Tensor]
"""From eigenvalues of any shape to several gains for each, along a new last axis."""

_NUDGE = 1e-3


class Diagonalised:
    """A batch of symmetric matrices, (batch, size, size), ready to be filtered."""

    def __init__(self, matrices: Tensor) -> None:
        values, vectors = torch.linalg.eigh(matrices.detach().double())
        self._matrices = matrices.float()
        self._values, self._vectors = values.float(), vectors.float().unsqueeze(1)

    def apply(self, response: Response) -> Tensor:
        """B g(Λ) Bᵀ for each of the response's gains g: (batch, gains, size, size)."""
        vectors = self._vectors
        filtered = (vectors * response(self._values).mT.unsqueeze(2)) @ vectors.mT
        if not self._matrices.requires_grad:
            return filtered
        # This is zero in value. Its gradient is the true one (Daleckii and Krein), where the
        # gradient through eigh would divide by the gaps between eigenvalues.
        change = (self._matrices - self._matrices.detach()).unsqueeze(1)
        rotated = self._slopes(response) * (vectors.mT @ change @ vectors)
        return filtered + vectors @ rotated @ vectors.mT

    @torch.no_grad()
    def _slopes(self, response: Response) -> Tensor:
        """The gains' divided differences, taken a little wide so that no gap is zero."""
        above, below = self._values + _NUDGE, self._values - _NUDGE
        rise = response(above).mT.unsqueeze(3) - response(below).mT.unsqueeze(2)
        run = (above.unsqueeze(2) - below.unsqueeze(1)).unsqueeze(1)
        lower = (rise / run.clamp(min=_NUDGE)).tril()
        return lower + lower.tril(-1).mT
