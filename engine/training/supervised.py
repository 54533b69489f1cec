"""Learning from a label column, whether its rows are nodes, edges or graphs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.models.stack import Stack
from engine.training import metrics
from engine.training.feeder import Batch, Feeder
from engine.training.inputs import Inputs, to_tensor
from engine.training.labels import Truth
from engine.training.options import TrainingOptions
from engine.training.run import Baseline, Scores, Settings
from engine.training.splits import rows_in, watched
from engine.training.task import Decisions, Evaluation, Experiment, Task, collect

WATCHED_TRAINING_GRAPHS = 256
_GUESS_TEMPERATURE = 0.5


class SupervisedExperiment(Experiment):
    def __init__(
        self,
        task: Task,
        graph: Graph,
        settings: Settings,
        split: Ints,
        encoding: Encoding,
        device: torch.device,
    ) -> None:
        label = task.label(graph)
        assert label is not None
        self._task, self._graph, self._settings, self._device = task, graph, settings, device
        self._options = TrainingOptions.picked_from(settings.options)
        self._truth = Truth(label, split)
        self._answers = to_tensor(self._truth.values, device)
        self._trains = to_tensor(split == Part.TRAIN, device)
        self.split, self.encoding, self.objective = split, encoding, self._truth.objective
        self.whole = task.feeder(graph, Inputs.encode(graph, encoding, device), settings)
        self._training = self._feeder_without(Part.VALIDATION, Part.TEST)
        self._validating = self._feeder_without(Part.TEST)
        self._starts = self._seeds_for(rows_in(split, Part.TRAIN))
        self._counted: tuple[Tensor, Tensor, Tensor] | None = None
        self._watched_places: list[Tensor] = []
        self._watch()

    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        for batch in self._batches(network):
            decided = self._task.decide(network, batch)
            outputs, answers = self._trained_on(decided)
            if len(answers):
                loss = metrics.loss(self.objective, outputs, answers) + decided.penalty
                if weight := self._options.consistency:
                    loss = loss + weight * self._inconsistency(network, batch, decided.outputs)
                yield loss

    def evaluate(self, network: nn.Module) -> Evaluation:
        trained, held = zip(self._watched_outputs(network), self._watched_answers, strict=True)
        train_score = metrics.headline_score(self.objective, *trained)
        if len(held[0]) == 0:
            return Evaluation(train_score)
        return Evaluation(
            train_score,
            metrics.loss(self.objective, *held),
            metrics.headline_score(self.objective, *held),
        )

    def predict(self, network: nn.Module) -> Floats:
        outputs = self._task.outputs(network, self._graph, self.whole, len(self.objective.names))
        return self.objective.interpret(outputs.cpu().numpy())

    def scores(self, predictions: Floats, part: Part) -> Scores:
        return self._truth.scores(predictions, part)

    def simple_baselines(self) -> tuple[Baseline, ...]:
        return (self._truth.constant_baseline(),)

    def _batches(self, network: nn.Module) -> Iterable[Batch]:
        """What cannot reach a labelled node adds nothing to the gradient, and is left out."""
        options, is_local = self._options, isinstance(network, Stack) and network.is_local
        if is_local and not options.consistency and self._training.takes_one_step(options):
            return [self._field]
        return self._training.batches(self._starts, options)

    @cached_property
    def _field(self) -> Batch:
        return self._training.field(self._starts)

    def _watched_outputs(self, network: nn.Module) -> list[Tensor]:
        """Those of the training part, and those of the validation part."""
        pieces = self._kept_pieces or self._validating.pieces(self._watched_seeds)
        decisions: Iterable[Decisions] = (self._task.decide(network, piece) for piece in pieces)
        if len(self._kept_pieces) == 1:
            (only,) = decisions
            if not self._watched_places:
                places = only.rows.new_empty(len(self.split))
                places[only.rows] = torch.arange(len(only.rows), device=self._device)
                self._watched_places = [places[rows] for rows in self._watched]
            return [only.outputs.index_select(0, places) for places in self._watched_places]
        blank = torch.zeros(len(self.split), len(self.objective.names), device=self._device)
        outputs = collect(decisions, blank)
        return [outputs.index_select(0, rows) for rows in self._watched]

    def _trained_on(self, decided: Decisions) -> tuple[Tensor, Tensor]:
        """The outputs for items of the training part, and their labels."""
        rows = decided.rows
        if self._task.item == "graph":
            return decided.outputs, self._answers.index_select(0, rows)
        # Picking them out waits for a GPU, and a whole graph has the same rows in every step.
        if self._counted is None or self._counted[0] is not rows:
            places = self._trains[rows].nonzero().flatten()
            self._counted = rows, places, self._answers[rows[places]]
        _, places, answers = self._counted
        return decided.outputs.index_select(0, places), answers

    def _inconsistency(self, network: nn.Module, batch: Batch, outputs: Tensor) -> Tensor:
        """How far these outputs are from the network's own sharpened guess. It reads no label.

        After GRAND (Feng et al., 2020), whose guess is the mean of several noisy passes.
        """
        if self.objective.kind != "classes":
            raise UserError("Consistency needs a label with one class a node. Set it to 0.")
        with torch.no_grad():
            guess = self._task.decide(network.eval(), batch).outputs / _GUESS_TEMPERATURE
        network.train()
        return (outputs.softmax(dim=1) - guess.softmax(dim=1)).square().sum(dim=1).mean()

    def _watch(self) -> None:
        """Fix the items that each epoch is scored on: a sample, where all would be slow."""
        trained, held = (rows_in(self.split, part) for part in (Part.TRAIN, Part.VALIDATION))
        if self.whole.is_costly:
            trained, held = watched(trained), watched(held)
        if self._task.item == "graph":
            trained = watched(trained, WATCHED_TRAINING_GRAPHS)
        self._watched = [to_tensor(rows, self._device) for rows in (trained, held)]
        self._watched_answers = [self._answers[rows] for rows in self._watched]
        self._watched_seeds: Bools = self._seeds_for(np.concatenate([trained, held]))
        # Kept pieces also keep what a network derives from them.
        pieces = self._validating.pieces(self._watched_seeds)
        self._kept_pieces: list[Batch] = [] if self.whole.is_costly else list(pieces)

    def _seeds_for(self, rows: Ints) -> Bools:
        items = np.zeros(len(self.split), dtype=bool)
        items[rows] = True
        return self._task.seeds_for(self._graph, items)

    def _feeder_without(self, *parts: Part) -> Feeder:
        if not self._options.inductive:
            return self.whole
        present = ~np.isin(self.split, parts)
        inputs = Inputs.encode_nodes(self._graph, present, self.encoding, self._device)
        return self._task.feeder(self._graph, inputs, self._settings)
