"""The optimisers that training and the mask-learning explainers step with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from engine.training.options import TrainingOptions

Group = tuple[Sequence[Tensor], float]
"""Weights, and their decay."""


class _State(NamedTuple):
    weights: Tensor
    by_column: bool
    values: Tensor
    """The weights as they lie in memory, which is how the kernel reads all that it is given."""
    mean: Tensor
    square: Tensor

    @classmethod
    def of(cls, weights: Tensor) -> _State:
        by_column = not weights.is_contiguous()
        values = weights.detach().t() if by_column else weights.detach()
        return cls(weights, by_column, values, torch.zeros_like(values), torch.zeros_like(values))


class Adam:
    """torch's fused kernel without its `Optimizer` class, which costs more than a small step does.

    All weights share one count of steps, also one that had no gradient in some of them.
    """

    def __init__(self, groups: Iterable[Group], rate: float, decoupled: bool = False) -> None:
        self._rate = rate
        self._kernel = torch._fused_adamw_ if decoupled else torch._fused_adam_
        self._groups = [
            ([_State.of(one) for one in weights if one.requires_grad], decay)
            for weights, decay in groups
        ]
        self._weights = [state.weights for states, _ in self._groups for state in states]
        self._count = torch.zeros((), device=self._weights[0].device)

    def zero_grad(self) -> None:
        for weights in self._weights:
            weights.grad = None

    def step(self) -> None:
        self._count += 1
        for states, decay in self._groups:
            moved = [
                (values, (gradient.t() if by_column else gradient).contiguous(), mean, square)
                for weights, by_column, values, mean, square in states
                if (gradient := weights.grad) is not None
            ]
            if not moved:
                continue
            values, gradients, means, squares = zip(*moved, strict=True)
            self._kernel(
                *(values, gradients, means, squares, (), (self._count,) * len(moved)),
                lr=self._rate,
                beta1=0.9,
                beta2=0.999,
                weight_decay=decay,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


Optimiser = Adam | torch.optim.Optimizer


def choose_optimiser(network: nn.Module, options: TrainingOptions) -> Optimiser:
    decayed = list(network.parameters())
    if options.decay == "first-layer":
        decayed = [next(weights for weights in decayed if weights.dim() > 1)]
    others = [weights for weights in network.parameters() if not any(weights is d for d in decayed)]
    groups, rate = [(decayed, options.weight_decay), (others, 0.0)], options.learning_rate
    if options.optimiser in ("adam", "adamw"):
        return Adam(groups, rate, decoupled=options.optimiser == "adamw")
    named = [{"params": weights, "weight_decay": decay} for weights, decay in groups]
    if options.optimiser == "rmsprop":
        return torch.optim.RMSprop(named, rate)
    return torch.optim.SGD(named, rate, momentum=0.9)
