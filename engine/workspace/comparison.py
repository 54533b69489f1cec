"""A comparison of models that is running, or has run."""

from __future__ import annotations

from collections.abc import Sequence

from engine.graphs.record import Graph
from engine.training.compare import SPLIT_OPTIONS, Result, Trial, gather, run_trial
from engine.training.run import Run
from engine.workspace.batch import Batch, Executor


class Comparison:
    def __init__(
        self,
        executor: Executor,
        graph: Graph,
        trials: Sequence[Trial],
        swept_option: str | None = None,
        device: str = "auto",
    ) -> None:
        self.graph = graph
        self.trials = trials
        self.swept_option = swept_option
        self.batch = Batch(executor, run_trial, [(graph, trial, device) for trial in trials])

    @property
    def task(self) -> str:
        return self.trials[0].settings.task

    def shares_split_with(self, run: Run) -> bool:
        ours, theirs = self.trials[0].settings, run.settings
        return ours.task == theirs.task and all(
            ours.options[name] == theirs.options[name] for name in SPLIT_OPTIONS
        )

    @property
    def results(self) -> list[Result]:
        return gather(self.trials, list(self.batch.results))
