"""What a training run shows of itself on the way. Reading it needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.graphs.arrays import Floats
from engine.training.run import Epoch, Objective


@dataclass(frozen=True, eq=False)
class TrainingProgress:
    """A look at a model in training."""

    task: str
    epochs: int
    history: tuple[Epoch, ...]
    objective: Objective
    predictions: Floats | None
    """None on a graph so large that predicting it all would hold training up."""


ProgressCallback = Callable[[TrainingProgress], None]
