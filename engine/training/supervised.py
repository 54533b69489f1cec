"""What all experiments with a label column share."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Part
from engine.graphs.table import Column
from engine.training import metrics
from engine.training.inputs import to_tensor
from engine.training.labels import fit_objective, true_values
from engine.training.options import TrainingOptions
from engine.training.run import Baseline, Scores
from engine.training.splits import rows_in
from engine.training.task import Evaluation, Experiment


class SupervisedExperiment(Experiment):
    def __init__(
        self, label: Column, split: Ints, options: TrainingOptions, device: torch.device
    ) -> None:
        self.split = split
        self.options = options
        self.objective = fit_objective(label, rows_in(split, Part.TRAIN))
        self.train_rows = to_tensor(rows_in(split, Part.TRAIN), device)
        self._validation_rows = to_tensor(rows_in(split, Part.VALIDATION), device)
        self._truth = true_values(label)
        self._truth_tensor = to_tensor(self._truth, device)

    @abstractmethod
    def outputs(self, network: nn.Module) -> Tensor:
        """Raw outputs for every item."""

    def loss(self, outputs: Tensor, rows: Tensor) -> Tensor:
        """The loss of these outputs, which belong to these items."""
        return metrics.loss(self.objective, outputs, self._truth_tensor[rows])

    def evaluate(self, network: nn.Module) -> Evaluation:
        outputs = self.outputs(network)
        train_score = self._headline(outputs, self.train_rows)
        rows = self._validation_rows
        if len(rows) == 0:
            return Evaluation(outputs, train_score, None, None)
        validation_loss = float(self.loss(outputs[rows], rows))
        return Evaluation(outputs, train_score, validation_loss, self._headline(outputs, rows))

    def scores(self, predictions: Floats, part: Part) -> Scores:
        rows = rows_in(self.split, part)
        return metrics.score(self.objective, predictions[rows], self._truth[rows])

    def simple_baselines(self) -> tuple[Baseline, ...]:
        guess = metrics.constant_guess(self.objective, self._truth[rows_in(self.split, Part.TRAIN)])
        predictions = np.broadcast_to(guess, (len(self.split), len(guess)))
        name = "training mean" if self.objective.kind == "regression" else "majority class"
        return (Baseline(name, self.scores(predictions, Part.TEST)),)

    def _headline(self, outputs: Tensor, rows: Tensor) -> float:
        return float(
            metrics.headline_score(self.objective, outputs[rows], self._truth_tensor[rows])
        )
