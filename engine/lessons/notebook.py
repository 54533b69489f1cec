"""Findings that a server has made. The seeds fix them, so a whole class shares one set."""

import threading
from collections.abc import Hashable
from concurrent.futures import Future

from engine.lessons.findings import Findings, measure_step
from engine.lessons.lesson import Step
from engine.training.run import Run
from engine.workspace.workers import Job, Lane

_KEPT_STEPS = 128


class Notebook:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._done: dict[Step, Job[float, Findings]] = {}

    def ask(self, step: Step, workers: Lane) -> Job[float, Findings]:
        """A job that has ended, or else a new one, which the asker alone can cancel."""
        with self._lock:
            if step in self._done:
                return self._done[step]
            known = self._runs_for(step)
        job = workers.start(measure_step, step, known)

        def keep(future: Future[Findings]) -> None:
            if not future.cancelled() and future.exception() is None:
                with self._lock:
                    self._done[step] = job
                    if len(self._done) > _KEPT_STEPS:
                        del self._done[next(iter(self._done))]

        job.future.add_done_callback(keep)
        return job

    def _runs_for(self, step: Step) -> dict[Hashable, Run]:
        wanted = {case.run_key for case in step.cases}
        runs = (pair for job in self._done.values() for pair in job.result().runs.items())
        return {key: run for key, run in runs if key in wanted}
