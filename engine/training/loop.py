"""The training loop: steps, early stopping, and keeping the best epoch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from engine.errors import UserError
from engine.training.optimisers import Optimiser, choose_optimiser
from engine.training.options import TrainingOptions
from engine.training.run import Epoch
from engine.training.sampling import SAMPLERS
from engine.training.snapshots import Weights
from engine.training.task import Evaluation, Experiment

EpochCallback = Callable[[Sequence[Epoch], Weights], None]
"""Takes the history, and the weights as they were after its last epoch."""
StepCallback = Callable[[], None]

_DIVERGED_FROM_GROWTH = 1000
_OVERFLOWED = "the numbers overflowed"
_EPOCHS_UNREAD = {"cpu": 1, "cuda": 10}
"""Reading a figure makes the host wait for a GPU, which therefore runs this far ahead."""
_MOST_UNREAD_BYTES = 64 * 1024**2


@dataclass(frozen=True, eq=False)
class _Unread:
    """An epoch whose figures are still on the device."""

    step_losses: list[Tensor]
    evaluation: Evaluation
    weights: Weights

    def read(self) -> tuple[float, Epoch]:
        """The first step's loss, and the point of the curves."""
        # Sampling or DropEdge can leave an epoch on a tiny graph with nothing to learn from.
        losses = torch.stack(self.step_losses).tolist() if self.step_losses else [0.0]
        figures = (None if one is None else float(one) for one in self.evaluation)
        return losses[0], Epoch(sum(losses) / len(losses), *figures)


def fit(
    network: nn.Module,
    experiment: Experiment,
    options: TrainingOptions,
    on_epoch: EpochCallback | None = None,
    on_step: StepCallback | None = None,
) -> tuple[tuple[Epoch, ...], int]:
    """Train, and keep the best epoch's weights. Gives the history, and that epoch."""
    history: list[Epoch] = []
    best_rank, best_epoch, best_weights = (math.inf, math.inf), 0, {}
    first_loss = 0.0
    for epoch, unread in enumerate(_epochs(network, experiment, options, on_step), 1):
        step_loss, point = unread.read()
        first_loss, loss = first_loss or max(step_loss, 1.0), point.train_loss
        if math.isfinite(loss) and loss > _DIVERGED_FROM_GROWTH * first_loss:
            raise _diverged(f"by epoch {epoch} the loss grew to {loss:.3g}", options)
        if not math.isfinite(loss + (point.train_score or 0) + (point.validation_loss or 0)):
            raise _diverged(_OVERFLOWED, options)
        history.append(point)
        if on_epoch is not None:
            on_epoch(history, unread.weights)
        rank = _rank(point, epoch, experiment, options)
        if rank < best_rank:
            best_rank, best_epoch, best_weights = rank, epoch, unread.weights
        elif 0 < options.patience <= epoch - best_epoch:
            break
    network.load_state_dict(best_weights)
    return tuple(history), best_epoch


def take_steps(
    network: nn.Module,
    experiment: Experiment,
    optimiser: Optimiser,
    on_step: StepCallback | None = None,
) -> list[Tensor]:
    """Those of one epoch. Gives their losses."""
    _set_mode(network, training=True)
    losses = []
    for loss in experiment.losses(network):
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
        if on_step is not None:
            on_step()
    return losses


def require_finite(numbers: ArrayLike, options: TrainingOptions) -> None:
    if not np.isfinite(numbers).all():
        raise _diverged(_OVERFLOWED, options)


def _epochs(
    network: nn.Module,
    experiment: Experiment,
    options: TrainingOptions,
    on_step: StepCallback | None,
) -> Iterator[_Unread]:
    """In groups. An epoch that ran past an early stop is never read, and changes no result."""
    optimiser, live = choose_optimiser(network, options), network.state_dict()
    fitting = _MOST_UNREAD_BYTES // sum(value.nbytes for value in live.values())
    group = max(1, min(fitting, _EPOCHS_UNREAD[experiment.whole.inputs.graph.device.type]))
    if options.sampler in SAMPLERS:
        group = 1  # Each step waits anyway, and a needless epoch would be a long one.
    run_epoch = partial(_run_epoch, network, live, experiment, optimiser, on_step)
    for start in range(0, options.epochs, group):
        yield from [run_epoch() for _ in range(min(group, options.epochs - start))]


def _run_epoch(
    network: nn.Module,
    live: Weights,
    experiment: Experiment,
    optimiser: Optimiser,
    on_step: StepCallback | None,
) -> _Unread:
    losses = take_steps(network, experiment, optimiser, on_step)
    _set_mode(network, training=False)
    with torch.no_grad():
        evaluation = experiment.evaluate(network)
    return _Unread(losses, evaluation, {name: value.clone() for name, value in live.items()})


def _set_mode(module: nn.Module, training: bool) -> None:
    """What `Module.train` does, without the checks that take a tenth of a small epoch."""
    vars(module)["training"] = training
    for child in module._modules.values():
        if child is not None:
            _set_mode(child, training)


def _rank(
    point: Epoch, epoch: int, experiment: Experiment, options: TrainingOptions
) -> tuple[float, float]:
    """Lower is better. With nothing held out, the latest epoch is best."""
    if point.validation_loss is None or point.validation_score is None:
        return -epoch, 0
    if options.keep_best == "loss" or experiment.objective.kind == "regression":
        return point.validation_loss, 0
    return -point.validation_score, point.validation_loss


def _diverged(symptom: str, options: TrainingOptions) -> UserError:
    return UserError(
        f"Training diverged: {symptom}. The usual cause is too high a learning rate (now "
        f"{options.learning_rate:g}). Lower it, or add normalisation to a deep network."
    )
