"""The training loop: steps, early stopping, and keeping the best epoch."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from engine.errors import UserError
from engine.training.options import TrainingOptions
from engine.training.run import Epoch
from engine.training.task import Evaluation, Experiment

EpochCallback = Callable[[Sequence[Epoch]], None]

_DIVERGED_FROM_GROWTH = 1000
_OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adamw": partial(torch.optim.AdamW, fused=True),
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}


def fit(
    network: nn.Module,
    experiment: Experiment,
    options: TrainingOptions,
    on_epoch: EpochCallback | None = None,
) -> tuple[tuple[Epoch, ...], int]:
    """Train, and keep the best epoch's weights. Gives the history, and that epoch."""
    optimiser = _optimiser(network, options)
    history: list[Epoch] = []
    best_rank, best_epoch, best_weights = (math.inf, math.inf), 0, {}
    first_loss = None
    for epoch in range(1, options.epochs + 1):
        step_losses = _run_epoch(network, experiment, optimiser)
        first_loss = first_loss or max(step_losses[0], 1.0)
        train_loss = sum(step_losses) / len(step_losses)
        network.eval()
        with torch.no_grad():
            state = experiment.evaluate(network)
        if math.isfinite(train_loss) and train_loss > _DIVERGED_FROM_GROWTH * first_loss:
            raise _diverged(f"by epoch {epoch} the loss grew to {train_loss:.3g}", options)
        require_finite([train_loss, state.train_score or 0, state.validation_loss or 0], options)
        history.append(
            Epoch(train_loss, state.train_score, state.validation_loss, state.validation_score)
        )
        if on_epoch is not None:
            on_epoch(history)
        rank = _rank(state, epoch, experiment, options)
        if rank < best_rank:
            best_rank, best_epoch = rank, epoch
            best_weights = {name: value.clone() for name, value in network.state_dict().items()}
        elif 0 < options.patience <= epoch - best_epoch:
            break
    network.load_state_dict(best_weights)
    return tuple(history), best_epoch


def require_finite(numbers: ArrayLike, options: TrainingOptions) -> None:
    if not np.isfinite(numbers).all():
        raise _diverged("the numbers overflowed", options)


def _run_epoch(
    network: nn.Module, experiment: Experiment, optimiser: torch.optim.Optimizer
) -> list[float]:
    network.train()
    losses: list[Tensor] = []
    for loss in experiment.losses(network):
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
    # Sampling or DropEdge can leave an epoch on a tiny graph with nothing to learn from.
    return torch.stack(losses).tolist() if losses else [0.0]


def _rank(
    state: Evaluation, epoch: int, experiment: Experiment, options: TrainingOptions
) -> tuple[float, float]:
    """Lower is better. With nothing held out, the latest epoch is best."""
    if state.validation_loss is None or state.validation_score is None:
        return -epoch, 0
    if options.keep_best == "loss" or experiment.objective.kind == "regression":
        return state.validation_loss, 0
    return -state.validation_score, state.validation_loss


def _optimiser(network: nn.Module, options: TrainingOptions) -> torch.optim.Optimizer:
    decayed = list(network.parameters())
    if options.decay == "first-layer":
        decayed = [next(weights for weights in decayed if weights.dim() > 1)]
    others = [weights for weights in network.parameters() if not any(weights is d for d in decayed)]
    groups = [
        {"params": decayed, "weight_decay": options.weight_decay},
        {"params": others, "weight_decay": 0.0},
    ]
    return _OPTIMISERS[options.optimiser](groups, lr=options.learning_rate)


def _diverged(symptom: str, options: TrainingOptions) -> UserError:
    return UserError(
        f"Training diverged: {symptom}. The usual cause is too high a learning rate (now "
        f"{options.learning_rate:g}). Lower it, or add normalisation to a deep network."
    )
