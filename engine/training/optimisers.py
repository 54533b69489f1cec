"""The optimisers that training and the mask-learning explainers step with."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from engine.training.options import TrainingOptions

Group = tuple[Sequence[Tensor], float]
"""Weights, and their decay."""


class Adam:
    """torch's fused Adam without its `Optimizer` class, which costs more than a small step does."""

    def __init__(self, groups: Iterable[Group], rate: float, decoupled: bool = False) -> None:
        self._rate, self._decoupled = rate, decoupled
        self._groups = [
            ([_with_state(one) for one in weights if one.requires_grad], decay)
            for weights, decay in groups
        ]

    def zero_grad(self) -> None:
        for states, _ in self._groups:
            for weights, *_ in states:
                weights.grad = None

    @torch.no_grad()
    def step(self) -> None:
        for states, decay in self._groups:
            moved = [(*state, state[0].grad) for state in states if state[0].grad is not None]
            if not moved:
                continue
            weights, means, squares, counts, gradients = map(list, zip(*moved, strict=True))
            adam(
                *(weights, gradients, means, squares, [], counts),
                fused=True,
                decoupled_weight_decay=self._decoupled,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self._rate,
                weight_decay=decay,
                eps=1e-8,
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


def _with_state(weights: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The weights, their gradient's running mean and mean square, and their count of steps."""
    count = torch.zeros((), device=weights.device)
    return weights, torch.zeros_like(weights), torch.zeros_like(weights), count
