"""The Lanczos iteration, on every connected component at once."""

from collections.abc import Callable

import torch
from torch import Tensor

_EXHAUSTED_BELOW = 1e-4
_PRIME = 2**31 - 1


def structural_start(edge_index: Tensor, node_count: int) -> Tensor:
    """A start vector that looks random, yet follows the nodes when they are reordered.

    Each entry is a hash, from 0 to 1, of a node's degree and its neighbours' degrees.
    """
    source, target = edge_index
    own = _scramble(torch.bincount(target, minlength=node_count))
    return (_scramble(own.index_add(0, target, _scramble(own)[source])) + 1).double() / _PRIME


def lanczos(
    multiply: Callable[[Tensor], Tensor], start: Tensor, component: Tensor, steps: int
) -> tuple[Tensor, Tensor]:
    """Q and T with S ≈ Q T Qᵀ on each component, where `multiply` applies the symmetric S.

    Q is (nodes, steps) and the tridiagonal T is (components, steps, steps). Where a component runs
    out of new directions, its remaining columns are zero. Gradients flow through every step.
    """
    count = int(component.max()) + 1

    def totals(values: Tensor) -> Tensor:
        return values.new_zeros(count, *values.shape[1:]).index_add_(0, component, values)

    def normalise(vector: Tensor) -> tuple[Tensor, Tensor]:
        squares = totals(vector * vector)
        inverse = squares.clamp(min=_EXHAUSTED_BELOW**2).rsqrt() * (squares > _EXHAUSTED_BELOW**2)
        return vector * inverse.index_select(0, component), squares * inverse

    basis = start.new_zeros(len(start), steps)
    vector, _ = normalise(start / totals(start.abs()).index_select(0, component).sqrt())
    behind = torch.zeros_like(vector)
    columns, diagonal, beside = [], [], []
    for step in range(steps):
        columns.append(vector)
        product = multiply(vector)
        diagonal.append(totals(vector * product))
        rest = product - diagonal[-1].index_select(0, component) * vector - behind
        # Rounding lets old directions creep back. What is removed is zero in exact arithmetic,
        # so it needs no gradient.
        with torch.no_grad():
            basis[:, step] = vector
            drift = (totals(basis * rest.unsqueeze(1)).index_select(0, component) * basis).sum(1)
        following, length = normalise(rest - drift)
        beside.append(length)
        behind, vector = length.index_select(0, component) * vector, following
    upper = torch.diag_embed(torch.stack(beside, dim=1)[:, :-1], offset=1)
    tridiagonal = torch.diag_embed(torch.stack(diagonal, dim=1)) + upper + upper.mT
    return torch.stack(columns, dim=1), tridiagonal


def _scramble(numbers: Tensor) -> Tensor:
    for _ in range(2):
        numbers = (numbers % _PRIME * 48271 + 11) % _PRIME
        numbers = numbers * numbers % _PRIME
    return numbers
