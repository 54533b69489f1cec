"""One stretch of arithmetic after the layers, and the parties that take part in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.models.quantities import Given, Quantity
from engine.tracing.gathering import Delivery, Gathered, Update, gathering


@dataclass(frozen=True, eq=False)
class Group:
    """A cluster, a copy of the graph, or the graph itself."""

    name: str
    rows: Ints


@dataclass(frozen=True, eq=False)
class Chapter:
    title: str
    caption: str
    slot: int
    """Whose arithmetic it is."""
    update: Update

    @classmethod
    def of(cls, title: str, caption: str, slot: int, output: Quantity) -> Chapter:
        return cls(title, caption, slot, Update.of(output))


class Cast:
    """Gives each party a slot: a node has its row, and groups come after the nodes."""

    def __init__(self, node_count: int) -> None:
        self._node_count = node_count
        self._groups: list[Group] = []
        self._rounds = 0
        self.whole = int(self.join([Group("G", np.arange(node_count))])[0])

    def join(self, groups: list[Group]) -> Ints:
        first = self._node_count + len(self._groups)
        self._groups += groups
        return first + np.arange(len(groups))

    def group(self, slot: int) -> Group | None:
        """None for a node."""
        return self._groups[slot - self._node_count] if slot >= self._node_count else None

    def rows(self, slot: int) -> Ints:
        group = self.group(slot)
        return np.array([slot]) if group is None else group.rows

    def gather(
        self,
        aggregation: str,
        slots: Ints,
        states: Floats,
        carry: Callable[[int], Quantity],
        weights: Given | None = None,
    ) -> Gathered:
        """`carry` spells out one row of `states`. `weights` has an entry for each row."""
        if aggregation == "mean":
            weights = Given.of("1/n", "1 ÷ their number", np.full(len(slots), 1 / len(slots)))

        def deliver(place: int) -> Delivery:
            factor = weights and Given.of(weights.symbol, weights.title, weights.value[place])
            return Delivery(int(slots[place]), place, factor, carry(place), ())

        self._rounds += 1
        sent = states if weights is None else states * weights.value[:, None]
        return gathering(aggregation, sent, slots, deliver, "j", self._rounds)

    def read_out(
        self,
        aggregation: str,
        slots: Ints,
        states: Floats,
        title: str,
        weights: Given | None = None,
    ) -> Gathered:
        """`gather`, for states that are taken as they are."""
        return self.gather(
            aggregation, slots, states, lambda place: Given.of("h_j", title, states[place]), weights
        )
