"""The explanations, verdicts and surveys asked of one run on one graph."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engine.explain.result import Explanation, Question
from engine.graphs.record import Graph
from engine.training.run import Run
from engine.training.target import Target
from engine.workspace.batch import Batch, Executor
from engine.workspace.workers import Job, Lane

if TYPE_CHECKING:
    from engine.explain.checks.evidence import Assessment
    from engine.training.predictor import Predictor

_KEPT_JOBS = 32
_TARGETS_A_JOB = 10
_KEPT_UP_TO_ITEMS = 100_000
_kept_predictor: dict[str, Predictor] = {}
"""In a worker: that of the latest inquiry or survey, by its token, if its graph is small."""


class Inquiry:
    """Each job is started once, and found again by any later page view."""

    def __init__(self, workers: Lane, run: Run, graph: Graph) -> None:
        # Every job carries the run, and none reads its snapshots.
        self._workers, self._run, self._graph = workers, replace(run, snapshots=()), graph
        self._token = secrets.token_hex()
        self._jobs: dict[tuple[str, Question], Job[float, Any]] = {}
        self._lock = threading.RLock()
        self.surveys: dict[str, Batch[Any]] = {}
        self.survey_settings: dict[str, Any] = {}
        """What each was started with, for its form to show beside its results."""

    def explain(self, question: Question) -> Job[float, Explanation]:
        from engine.explain.explain import explain

        return self._job(("explain", question), explain, question)

    def check(self, explanation: Explanation) -> Job[float, Assessment]:
        from engine.explain.checks.verdict import assess

        return self._job(("check", explanation.question), assess, explanation)

    def survey(
        self,
        name: str,
        settings: object,
        function: Callable[..., Any],
        calls: list[tuple[Any, ...]],
    ) -> None:
        """Start a survey, and end an earlier one of that name."""
        with self._lock:
            if name in self.surveys:
                self.surveys[name].cancel()
            self.survey_settings[name] = settings
            self.surveys[name] = survey(self._workers, self._run, self._graph, function, calls)

    def attend_to(self, questions: Collection[Question]) -> None:
        """Stop what is still running for any other question."""
        self._drop(lambda question, job: question not in questions and not job.finished())

    def retry(self) -> None:
        """Let whatever was cancelled, or failed, be asked for once more."""
        self._drop(
            lambda _, job: job.finished() and (job.future.cancelled() or job.future.exception())
        )

    @property
    def is_busy(self) -> bool:
        with self._lock:
            jobs: list[Job[float, Any] | Batch[Any]] = [
                *self._jobs.values(),
                *self.surveys.values(),
            ]
        return not all(job.finished() for job in jobs)

    def close(self) -> None:
        self._drop(lambda question, job: True)
        for batch in self.surveys.values():
            batch.cancel()

    def _job(
        self, key: tuple[str, Question], function: Callable[..., Any], subject: object
    ) -> Job[float, Any]:
        with self._lock:
            job = self._jobs.pop(key, None) or self._workers.start(
                _with_predictor, function, self._token, self._run, self._graph, subject
            )
            self._jobs[key] = job
            if len(self._jobs) > _KEPT_JOBS:
                self._jobs.pop(next(iter(self._jobs))).cancel()
            return job

    def _drop(self, unwanted: Callable[[Question, Job[float, Any]], object]) -> None:
        with self._lock:
            for key, job in list(self._jobs.items()):
                if unwanted(key[1], job):
                    self._jobs.pop(key).cancel()


def survey(
    executor: Executor,
    run: Run,
    graph: Graph,
    function: Callable[..., Any],
    calls: Sequence[tuple[Any, ...]],
) -> Batch[Any]:
    """Call `function` with a predictor and each of `calls`."""
    shared = (function, secrets.token_hex(), run, graph)
    return Batch(executor, _with_predictor, [(*shared, *call) for call in calls])


def portions(targets: Sequence[Target]) -> list[Sequence[Target]]:
    """Enough for each job of a survey that making its predictor costs little."""
    return [targets[start:][:_TARGETS_A_JOB] for start in range(0, len(targets), _TARGETS_A_JOB)]


def _with_predictor(
    function: Callable[..., Any], token: str, run: Run, graph: Graph, *arguments: Any, **named: Any
) -> Any:
    """Making a predictor takes nearly as long as a quick explanation."""
    from engine.training.predictor import Predictor

    predictor = _kept_predictor.get(token) or Predictor(run, graph)
    _kept_predictor.clear()
    if graph.node_count + graph.edge_count <= _KEPT_UP_TO_ITEMS:
        _kept_predictor[token] = predictor
    return function(predictor, *arguments, **named)
