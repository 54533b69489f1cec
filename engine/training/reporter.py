"""Tells a watcher how training goes, no more often than a person could follow or it can afford."""

import time
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import nn

from engine.training.progress import ProgressCallback, TrainingProgress
from engine.training.run import Epoch
from engine.training.task import Experiment

_REPORT_EVERY_SECONDS = 0.15
_WAIT_FOR_EACH_SECOND_OF_REPORT = 5
LONGEST_SILENCE_SECONDS = 1.0


class Reporter:
    def __init__(
        self,
        report: ProgressCallback,
        experiment: Experiment,
        network: nn.Module,
        task: str,
        epochs: int,
    ) -> None:
        self._report, self._experiment, self._network = report, experiment, network
        self._latest = TrainingProgress(task, epochs, (), experiment.objective, None)
        self._steps, self._due, self._reported_at = 0, 0.0, time.monotonic()

    def after_step(self) -> None:
        """An epoch of a large graph takes a minute, in which training must not seem to hang."""
        self._steps += 1
        if time.monotonic() - self._reported_at >= LONGEST_SILENCE_SECONDS:
            self._send(self._latest)

    def after_epoch(self, history: Sequence[Epoch]) -> None:
        started, experiment = time.monotonic(), self._experiment
        if started < self._due and len(history) < self._latest.epochs:
            return
        with torch.no_grad():
            predictions = None if experiment.whole.is_costly else experiment.predict(self._network)
        cost = time.monotonic() - started
        self._send(replace(self._latest, history=tuple(history), predictions=predictions))
        wait = max(_REPORT_EVERY_SECONDS, _WAIT_FOR_EACH_SECOND_OF_REPORT * cost)
        self._due = time.monotonic() + wait

    def after_training(self, history: Sequence[Epoch]) -> None:
        self._send(replace(self._latest, history=tuple(history), is_scoring=True))

    def _send(self, progress: TrainingProgress) -> None:
        self._latest = replace(progress, steps=self._steps)
        self._report(self._latest)
        self._reported_at = time.monotonic()
