"""Applying edits, with undo and redo."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.graphs.record import Graph

UNDO_STEPS = 100


class Edit(Protocol):
    def apply(self, graph: Graph) -> Graph: ...


def empty_graph(name: str = "Drawing", directed: bool = False) -> Graph:
    return Graph.build(name, [], [], directed=directed, positions=np.empty((0, 2)))


def apply_edits(graph: Graph, edits: Iterable[Edit]) -> Graph:
    for edit in edits:
        graph = edit.apply(graph)
    return graph


@dataclass(frozen=True)
class History:
    """A graph with the ones before and after it. Every method gives a new history."""

    graph: Graph
    past: tuple[Graph, ...] = ()
    future: tuple[Graph, ...] = ()
    step: int = 0
    """How many steps lead here, those too old to undo included."""

    @property
    def can_undo(self) -> bool:
        return bool(self.past)

    @property
    def can_redo(self) -> bool:
        return bool(self.future)

    def apply(self, *edits: Edit) -> History:
        """All of these edits as one step; if one is refused, none is made."""
        return self.push(apply_edits(self.graph, edits))

    def push(self, graph: Graph) -> History:
        """A step to a graph that was made some other way, such as by a transform."""
        if graph is self.graph:
            return self
        return History(graph, (*self.past, self.graph)[-UNDO_STEPS:], step=self.step + 1)

    def renamed(self, old: str, new: str) -> History:
        """A new name is no step, so undoing an edit keeps it."""

        def rename(graph: Graph) -> Graph:
            return replace(graph, name=new) if graph.name == old else graph

        past, future = (tuple(map(rename, graphs)) for graphs in (self.past, self.future))
        return History(rename(self.graph), past, future, self.step)

    def undo(self) -> History:
        if not self.past:
            return self
        return History(self.past[-1], self.past[:-1], (self.graph, *self.future), self.step - 1)

    def redo(self) -> History:
        if not self.future:
            return self
        return History(self.future[0], (*self.past, self.graph), self.future[1:], self.step + 1)
