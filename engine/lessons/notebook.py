"""Findings that a server has made. The seeds fix them, so a whole class shares one set."""

import threading

from engine.lessons.findings import Findings, measure_step
from engine.lessons.lesson import Step
from engine.lessons.measures.bench import Runs
from engine.workspace.processes import pass_on
from engine.workspace.workers import Job, Lane

_KEPT_STEPS = 128


class Notebook:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._done: dict[Step, Job[float, Findings]] = {}
        self._running: list[tuple[Step, Job[float, Findings]]] = []

    def ask(self, step: Step, workers: Lane) -> Job[float, Findings]:
        """Each asker can cancel their own job, and the first job to end answers them all."""
        with self._lock:
            if step in self._done:
                return self._done[step]
            known = self._runs_for(step)
        job = workers.start(measure_step, step, known)
        with self._lock:
            self._running.append((step, job))
        job.future.add_done_callback(lambda _: self._note(step, job))
        return job

    def _note(self, step: Step, job: Job[float, Findings]) -> None:
        with self._lock:
            self._running.remove((step, job))
            if job.future.cancelled() or job.future.exception() or step in self._done:
                return
            self._done[step] = job
            if len(self._done) > _KEPT_STEPS:
                del self._done[next(iter(self._done))]
            others = [other for asked, other in self._running if asked == step]
        for other in others:
            pass_on(other.future, job.future)

    def _runs_for(self, step: Step) -> Runs:
        wanted = {key for case in step.cases for key in (case.run_key, case.generator_key)}
        runs = (pair for job in self._done.values() for pair in job.result().runs.items())
        return {key: run for key, run in runs if key in wanted}
