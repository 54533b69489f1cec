"""Trains a step's models, takes its measurements, and says what follows from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.generate.result import TrainedGenerator
from engine.lessons.case import Case
from engine.lessons.expressions import ROUNDING, Expression, Value
from engine.lessons.lesson import BLANK, Chart, Choice, Step
from engine.lessons.measures import MEASURES
from engine.lessons.measures.bench import Bench, Runs
from engine.lessons.statements import at_line
from engine.training.run import Run


@dataclass(frozen=True)
class Bar:
    label: str
    length: float
    """From 0 to 1."""
    text: str


@dataclass(frozen=True, eq=False)
class Findings:
    step: Step
    values: dict[str, Value]
    runs: Runs
    """The app shows these very runs, so its numbers are the text's."""

    def run_of(self, case: Case) -> Run | None:
        found = self.runs.get(case.run_key)
        return found if isinstance(found, Run) else None

    def generator_of(self, case: Case) -> TrainedGenerator | None:
        found = self.runs.get(case.generator_key)
        return found if isinstance(found, TrainedGenerator) else None

    @property
    def right_choices(self) -> tuple[Choice, ...]:
        return tuple(one for one in self.step.choices if self._value(one.condition))

    @property
    def failed_claims(self) -> tuple[Expression, ...]:
        return tuple(one for one in self.step.claims if not self._value(one))

    @property
    def outcome(self) -> list[list[str]]:
        """Each paragraph in pieces, of which every second one is a computed value."""
        return [
            [self.say(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
            for pieces in map(BLANK.split, self.step.outcome)
        ]

    def say(self, text: str) -> str:
        """A share is a percentage. Other numbers keep three significant digits, or all if whole."""
        value = self._value(Expression(text))
        if isinstance(value, str):
            return value
        if self._is_share(text.strip()):
            return f"{value:.0%}"
        if abs(value) >= 100 or abs(value - np.round(value)) < ROUNDING:
            return f"{np.round(value) + 0:,.0f}".replace("-", "−")
        decimals = 2 - int(np.floor(np.log10(abs(value))))
        return f"{value:.{decimals}f}".replace("-", "−")

    def bars(self, chart: Chart) -> list[Bar]:
        """Drawn against the largest value, or against 1 if that is larger."""
        cases = {one.name: one.case.label for one in self.step.measurements}
        labels = [cases[name] for name in chart.names]
        if len(set(labels) - {""}) < len(labels):
            labels = [name[0].upper() + name[1:].replace("_", " ") for name in chart.names]
        values = [self.values[name] for name in chart.names]
        sizes = [abs(value) for value in values if not isinstance(value, str)]
        if len(sizes) < len(values):
            raise UserError(f"The chart '{chart.title}' is given words. It can show only numbers.")
        return [
            Bar(label, size / max(1, *sizes), self.say(name))
            for label, size, name in zip(labels, sizes, chart.names, strict=True)
        ]

    def _is_share(self, name: str) -> bool:
        measured = self.step.measurements
        return any(one.name == name and MEASURES[one.measure].is_share for one in measured)

    def _value(self, expression: Expression) -> Value:
        with at_line(self.step.file, self.step.line):
            return expression.value(self.values)


def measure_step(
    step: Step,
    known_runs: Runs | None = None,
    report: Callable[[float], None] = lambda share: None,
) -> Findings:
    """This may train and explain, which seeds the whole process. The app calls it in a worker."""
    runs = dict(known_runs or {})
    benches = {case: Bench(case, runs) for case in step.cases}
    for done, (case, bench) in enumerate(benches.items()):
        report(0.8 * done / len(benches))
        with at_line(step.file, case.line):
            bench.prepare()
    values: dict[str, Value] = {}
    for done, one in enumerate(step.measurements):
        report(0.8 + 0.2 * done / len(step.measurements))
        with at_line(step.file, one.line):
            value = MEASURES[one.measure].take(benches[one.case], *one.arguments)
            if not isinstance(value, str) and not np.isfinite(value):
                raise UserError(f"'{one.name}' has no finite value here.")
        values[one.name] = value if isinstance(value, str) else float(value)
    return Findings(step, values, runs)
