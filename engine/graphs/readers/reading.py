"""The outcome of reading a file, and the account kept along the way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from engine.graphs.readers.choices import Choices, Offered
from engine.graphs.record import Graph

PREVIEW_ROWS = 8
PREVIEW_COLUMNS = 40


@dataclass(frozen=True)
class Rejection:
    """Rows left out for one reason."""

    file: str
    reason: str
    lines: tuple[int, ...]
    unit: str = "line"
    """What is numbered: lines, or in a format that has none, its edges, nodes or molecules."""

    def __str__(self) -> str:
        places = listed([str(line) for line in self.lines[:11]], total=len(self.lines))
        unit = self.unit + "s" * (len(self.lines) > 1)
        return f"Left out {unit} {places} of '{self.file}': {self.reason}."


@dataclass
class Report:
    merged: int = 0
    self_loops: int = 0
    isolated: int = 0
    missing: dict[str, int] = field(default_factory=dict)
    rejected: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """All of the above as sentences, with every guess that was made."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def reject(self, file: str, reason: str, lines: Iterable[int], unit: str = "line") -> None:
        if numbers := tuple(int(line) for line in lines):
            self.rejected.append(Rejection(file, reason, numbers, unit))
            self.note(str(self.rejected[-1]))


@dataclass(frozen=True, eq=False)
class Reading:
    graph: Graph
    format: str
    choices: Choices
    """As understood."""
    offered: Offered
    report: Report
    preview: pd.DataFrame | None
    node_preview: pd.DataFrame | None


@dataclass
class Account:
    """What the user asked for, and what the readers have made of the file so far."""

    asked: Choices
    format: str = ""
    understood: Choices = field(default_factory=Choices)
    offered: Offered = field(default_factory=Offered)
    report: Report = field(default_factory=Report)
    preview: pd.DataFrame | None = None
    node_preview: pd.DataFrame | None = None
    guessed_label: str | None = None

    def assume(self, stated: Choices) -> None:
        """Follow the file's own statements, wherever the user has made no choice."""
        self.asked = self.asked.over(stated)

    def settle(self, **choices: Any) -> None:
        self.understood = replace(self.understood, **choices)

    def offer(self, **options: Any) -> None:
        self.offered = replace(self.offered, **options)

    def close(self, graph: Graph) -> Reading:
        graph = replace(graph, notes=tuple(dict.fromkeys((*graph.notes, *self.report.notes))))
        previews = (self.preview, self.node_preview)
        return Reading(graph, self.format, self.understood, self.offered, self.report, *previews)


def first_rows(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].copy()


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], total: int | None = None, most: int = 10) -> str:
    rest = (len(items) if total is None else total) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def quoted(names: Sequence[str]) -> str:
    return listed([f"'{name}'" for name in names[:5]], total=len(names), most=5)
