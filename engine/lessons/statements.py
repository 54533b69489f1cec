"""Splits a lesson's lines into steps, and those into statements such as `guess: …`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches

from engine.errors import UserError

ONCE = ("show", "graph", "experiment", "say", "formula", "guess", "try", "see", "reveal", "chart")
REPEATED = ("case", "measure", "choice", "claim")

_STATEMENT = re.compile(r"([A-Za-z]+) ?:(.*)")
_PROSE = ("say", "try", "see")


@dataclass
class Statement:
    word: str
    line: int
    paragraphs: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs).strip()


@dataclass
class Section:
    title: str
    line: int
    statements: list[Statement] = field(default_factory=list)

    def every(self, word: str) -> list[Statement]:
        return [one for one in self.statements if one.word == word]

    def one(self, word: str) -> Statement | None:
        return next(iter(self.every(word)), None)


@contextmanager
def at_line(file: str, line: int) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{file}, line {line}: {error}") from error


def sections(file: str, lines: Sequence[str]) -> list[Section]:
    """Whatever comes before the first step is the lesson's title and summary."""
    found: list[Section] = []
    after_gap = False
    for number, raw in enumerate(lines, start=1):
        line = raw.strip()
        if line.startswith("##"):
            found.append(Section(line.lstrip("# "), number))
        elif found and line and not line.startswith("//"):
            with at_line(file, number):
                _add(found[-1], line, number, raw[0].isspace(), after_gap)
        after_gap = not line
    return found


def _add(section: Section, line: str, number: int, indented: bool, after_gap: bool) -> None:
    match = None if indented else _STATEMENT.fullmatch(line)
    word = match[1].lower() if match else ""
    last = section.statements[-1] if section.statements else None
    if match and word in ONCE + REPEATED:
        if word in ONCE and section.one(word):
            raise UserError(f"This step already has a '{word}:'. Start a new step with ##.")
        section.statements.append(Statement(word, number, [match[2].strip()]))
    elif close := get_close_matches(word, ONCE + REPEATED, 1, 0.75):
        raise UserError(f"Did you mean '{close[0]}:'? If this line is prose, indent it.")
    elif last is None or not (indented or last.word in (*_PROSE, "guess")):
        words = ", ".join(f"{one}:" for one in ONCE + REPEATED)
        raise UserError(f"Begin this line with one of {words} or indent it to go on from above.")
    elif after_gap:
        last.paragraphs.append(line)
    else:
        last.paragraphs[-1] += f" {line}"
