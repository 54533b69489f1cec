"""A lesson as plain data."""

from __future__ import annotations

import re
from dataclasses import dataclass

from engine.lessons.case import Case
from engine.lessons.expressions import Expression

BLANK = re.compile(r"\{([^{}]*)\}")
"""In prose, where a computed value goes."""

Prose = tuple[str, ...]
"""Paragraphs."""


@dataclass(frozen=True)
class Measurement:
    name: str
    measure: str
    arguments: tuple[int | float | str, ...]
    case: Case
    line: int


@dataclass(frozen=True)
class Choice:
    text: str
    condition: Expression
    """Under which it is the right one."""


@dataclass(frozen=True)
class Chart:
    """A bar for each of these measurements, named after its case."""

    title: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Step:
    title: str
    file: str
    line: int
    cases: tuple[Case, ...]
    """The first is on show when the step opens."""
    experiment: str | None
    """A view of the lessons' own, in place of the link's page."""
    opening: Prose
    formula: str
    question: str
    choices: tuple[Choice, ...]
    task: Prose
    outcome: Prose
    revealed: Case | None
    """The case to show beside the outcome, if it is about one above all."""
    measurements: tuple[Measurement, ...]
    claims: tuple[Expression, ...]
    chart: Chart | None
