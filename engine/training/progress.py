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
    steps: int = 0
    """Of the optimiser, in all. They go on growing during a long epoch."""
    is_scoring: bool = False
    """Whether the epochs have ended, and the model and its baselines are being measured."""

    @property
    def share(self) -> float:
        return 1.0 if self.is_scoring else len(self.history) / self.epochs

    @property
    def status(self) -> str:
        done = len(self.history)
        if self.is_scoring:
            return "scoring"
        if self.steps <= done:
            return f"epoch {done} of at most {self.epochs}"
        return f"{done} of at most {self.epochs} epochs done, step {self.steps:,}"


ProgressCallback = Callable[[TrainingProgress], None]
