"""Where one reader is in one step, and what they have got through."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import streamlit as st

from engine.lessons.case import Case
from engine.lessons.catalogue import Entry
from engine.lessons.findings import Findings
from engine.lessons.lesson import Choice, Step
from engine.lessons.notebook import Notebook
from engine.training.run import Run
from engine.workspace.desk import Desk
from engine.workspace.workers import Job

_SITTING = "lesson sitting"
_SEEN = "lesson steps seen"
_notebook = Notebook()


class Phase(IntEnum):
    GUESS = 1
    TRY = 2
    SEE = 3


@dataclass
class Sitting:
    entry: Entry
    steps: tuple[Step, ...]
    index: int
    job: Job[float, Findings]
    """It starts as the step opens, so the models train while the reader thinks."""
    phase: Phase
    case: Case
    guess: Choice | None = None
    findings: Findings | None = None
    failure: str | None = None
    staged: tuple[Case, bool] | None = None
    """What the desk was last given: a case, and whether its page was then open."""

    @classmethod
    def at(cls, entry: Entry, steps: tuple[Step, ...], index: int, desk: Desk) -> Sitting:
        """The one under way, unless the reader has moved or the lesson's file has changed."""
        sitting: Sitting | None = st.session_state.get(_SITTING)
        place = (entry, steps, index)
        if sitting is None or (sitting.entry, sitting.steps, sitting.index) != place:
            cls.end()
            step = steps[index]
            phase = Phase.GUESS if step.choices else Phase.TRY
            job = _notebook.ask(step, desk.workers)
            sitting = st.session_state[_SITTING] = cls(
                entry, steps, index, job, phase, step.cases[0]
            )
        return sitting

    @staticmethod
    def end() -> None:
        if sitting := st.session_state.pop(_SITTING, None):
            sitting.job.cancel()

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def run(self) -> Run | None:
        return self.findings.run_of(self.case) if self.findings else None

    @property
    def is_live(self) -> bool:
        """Until the reader has guessed, the page would give the answer away."""
        return self.phase > Phase.GUESS and (not self.case.trains or self.findings is not None)

    @property
    def is_waiting(self) -> bool:
        """For the findings, with nothing else to do."""
        is_idle = self.phase == Phase.SEE or (self.phase == Phase.TRY and not self.is_live)
        return is_idle and self.findings is None

    def show(self, case: Case) -> None:
        self.case = case
        self.put_back()

    def answer(self, guess: Choice | None) -> None:
        self.guess, self.phase = guess, Phase.TRY

    def reveal(self) -> None:
        """The text is about the step as it was set up, so that is put back on show."""
        self.phase = Phase.SEE
        self.show(self.step.revealed or self.case)

    def put_back(self) -> None:
        self.staged = None

    def retry(self, desk: Desk) -> None:
        self.job, self.failure = _notebook.ask(self.step, desk.workers), None


def steps_seen(entry: Entry) -> dict[int, bool | None]:
    """By each step's index, whether the guess was right. None if there was no guess."""
    return st.session_state.setdefault(_SEEN, {}).setdefault(entry.name, {})
