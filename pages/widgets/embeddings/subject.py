"""The run and the nodes that the Embeddings page is about, and the work done on them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from engine.figures.excerpt import drawn_rows
from engine.graphs.arrays import Ints
from engine.graphs.naming import node_name
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.side import QUICK_UP_TO_NODES, awaited

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Subject:
    desk: Desk
    applied: AppliedRun
    centre: str
    """Of a graph too large to draw, only the nodes round this one are covered."""

    @property
    def row(self) -> int:
        return self.desk.shown.node_row(self.centre)

    @cached_property
    def rows(self) -> Ints:
        return drawn_rows(self.desk.shown, self.row)

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.desk.shown.node_count

    @property
    def extent(self) -> str:
        """A sentence on what is left out, if anything is."""
        if self.is_whole:
            return ""
        name = node_name(self.desk.shown, self.row)
        return f"This covers only the {len(self.rows):,} nodes round {name}."

    @property
    def recipe(self) -> Hashable:
        return self.applied, self.desk.member, None if self.is_whole else self.row

    def work(
        self, job: Callable[..., Result], label: str, *choices: Hashable, slow: bool = False
    ) -> Result:
        """`job(run, graph, rows, *choices)`: in a worker if it is slow, or the graph is large."""
        graph = self.desk.shown
        shown_label = label if slow or graph.node_count > QUICK_UP_TO_NODES else None
        fixed = (self.applied.run, graph, self.rows)
        return awaited(self.desk, (self.recipe, choices), shown_label, job, *fixed, *choices)
