"""The run and the nodes that the Embeddings page is about, and the work done on them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from engine.figures.excerpt import drawn_rows
from engine.graphs.arrays import Ints
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.side import QUICK_UP_TO_NODES, awaited

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Subject:
    desk: Desk
    applied: AppliedRun

    @property
    def row(self) -> int:
        return self.desk.shown.node_row(self.desk.node or "")

    @cached_property
    def rows(self) -> Ints:
        return drawn_rows(self.desk.shown, self.row)

    @property
    def recipe(self) -> Hashable:
        is_whole = len(self.rows) == self.desk.shown.node_count
        return self.applied, self.desk.member, None if is_whole else self.row

    def work(
        self, job: Callable[..., Result], label: str, *choices: Hashable, slow: bool = False
    ) -> Result:
        """`job(run, graph, rows, *choices)`: in a worker if it is slow, or the graph is large."""
        graph = self.desk.shown
        shown_label = label if slow or graph.node_count > QUICK_UP_TO_NODES else None
        fixed = (self.applied.run, graph, self.rows)
        return awaited(self.desk, (self.recipe, choices), shown_label, job, *fixed, *choices)
