"""An aggregate as its strongest messages and one term for all others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.models.quantities import Quantity

MOST_MESSAGES = 6
"""A node with more shows one fewer than this, and all others as one term."""


@dataclass(frozen=True, eq=False)
class Delivery:
    """One message that is shown in full."""

    slot: int
    arc: int
    coefficient: Quantity | None
    carried: Quantity
    notes: tuple[Quantity, ...]

    @property
    def message(self) -> Quantity:
        return self.carried if self.coefficient is None else self.coefficient * self.carried


@dataclass(frozen=True, eq=False)
class Others:
    """A hub's weaker messages: their sum, or for a maximum their largest value in each channel."""

    slots: Ints
    value: Floats
    squares: Floats | None
    """The sum of their squares, which a variance needs."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Gathered(Quantity):
    """An aggregate. Its terms are the messages shown, strongest first."""

    aggregation: str
    letter: str
    round_index: int
    deliveries: tuple[Delivery, ...]
    others: Others | None
    winners: Ints | None
    """For a maximum, the slot of the sender that wins each channel."""


@dataclass(frozen=True, eq=False)
class Update:
    output: Quantity
    notes: tuple[Quantity, ...]
    gatherings: tuple[Gathered, ...]
    """The aggregates at the node itself, in the order of their rounds."""

    @classmethod
    def of(cls, output: Quantity, notes: tuple[Quantity, ...] = ()) -> Update:
        by_round = {
            part.round_index: part
            for whole in (*notes, output)
            for part in parts_of(whole, within_messages=False)
            if isinstance(part, Gathered)
        }
        return cls(output, notes, tuple(by_round[index] for index in sorted(by_round)))


def gathering(
    aggregation: str,
    sent: Floats,
    slots: Ints,
    deliver: Callable[[int], Delivery],
    letter: str,
    round_index: int,
) -> Gathered:
    """`sent` has a row for each message, from that slot. `deliver` spells one row out."""
    order = np.argsort(-np.linalg.norm(sent, axis=1), kind="stable")
    sent, slots = sent[order], slots[order]
    count = len(order) if len(order) <= MOST_MESSAGES else MOST_MESSAGES - 1
    shown = tuple(deliver(place) for place in order[:count].tolist())
    terms = tuple(delivery.message for delivery in shown)
    return Gathered(
        value=_reduce(aggregation, np.vstack([*(term.value for term in terms), sent[count:]])),
        terms=terms,
        aggregation=aggregation,
        letter=letter,
        round_index=round_index,
        deliveries=shown,
        others=_others(aggregation, slots[count:], sent[count:]),
        winners=slots[sent.argmax(axis=0)] if aggregation == "max" and len(sent) else None,
    )


def parts_of(whole: Quantity, within_messages: bool = True) -> list[Quantity]:
    """A quantity and all that it is made of."""
    found: dict[Quantity, None] = {}
    pending = [whole]
    while pending:
        if (current := pending.pop()) not in found:
            found[current] = None
            if within_messages or not isinstance(current, Gathered):
                pending.extend(current.terms)
    return list(found)


def _reduce(aggregation: str, values: Floats) -> Floats:
    if len(values) == 0 or aggregation in ("sum", "mean"):
        return values.sum(axis=0)
    return values.max(axis=0) if aggregation == "max" else values.var(axis=0)


def _others(aggregation: str, slots: Ints, values: Floats) -> Others | None:
    if len(slots) == 0:
        return None
    value = values.max(axis=0) if aggregation == "max" else values.sum(axis=0)
    return Others(slots, value, (values**2).sum(axis=0) if aggregation == "var" else None)
