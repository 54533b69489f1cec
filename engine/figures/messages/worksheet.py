"""One node's update in one layer, as the numbers that the page unfolds."""

from __future__ import annotations

import numpy as np

from engine.figures.messages.computation import Computation, Stage
from engine.figures.messages.receiver import Gathered
from engine.figures.wire import Json, numbers
from engine.graphs.arrays import Floats
from engine.models.quantities import Applied, Given, Mapped, Quantity, Rescaled, Sum

_DIGITS = 8
_PRODUCTS_SHOWN = 4
_MOST_OTHERS_LIT = 200


def worksheet(computation: Computation, stage: Stage, slot: int, update: Quantity) -> Json:
    """Quantities refer to earlier ones by their place in the list, and the last is the output."""
    writer = _Writer(computation, stage, slot)
    writer.place(update, None)
    is_last = stage is computation.stages[-1]
    return {
        "title": stage.title,
        "node": writer.party(slot),
        "quantities": writer.entries,
        "inputChannels": stage.channels,
        "outputChannels": computation.output_names if is_last else None,
    }


def exact(values: Floats) -> list[float | None]:
    """Most of a bag of words is zero, and zeros need no rounding."""
    listed: list[float | None] = [0] * len(values)
    present = np.flatnonzero(values)
    for place, number in zip(present.tolist(), numbers(values[present], _DIGITS), strict=True):
        listed[place] = number
    return listed


class _Writer:
    def __init__(self, computation: Computation, stage: Stage, slot: int) -> None:
        self.entries: list[Json] = []
        self._computation, self._stage, self._slot = computation, stage, slot
        self._places: dict[Quantity, int] = {}

    def party(self, slot: int) -> Json:
        row = int(self._stage.rows[slot])
        return {"name": self._computation.name(row), "ids": self._computation.ids(row)}

    def place(self, quantity: Quantity, sender: Json | None) -> int:
        if quantity not in self._places:
            entry = self._entry(quantity, sender)
            self._places[quantity] = len(self.entries)
            self.entries.append(entry)
        return self._places[quantity]

    def _entry(self, quantity: Quantity, sender: Json | None) -> Json:
        entry = {
            "kind": type(quantity).__name__.lower(),
            "symbol": quantity.symbol,
            "title": quantity.title,
            "value": exact(quantity.value),
            "sender": sender,
        }
        if isinstance(quantity, Gathered):
            return entry | self._gathered(quantity)
        entry["terms"] = [self.place(term, sender) for term in quantity.terms]
        match quantity:
            case Sum():
                entry["signs"] = quantity.signs
            case Applied():
                entry["function"] = quantity.function
            case Rescaled():
                entry |= {"scale": exact(quantity.scale), "shift": exact(quantity.shift)}
            case Mapped():
                entry |= _strongest_products(quantity)
            case Given():
                entry["isFeatures"] = quantity.title == "features"
        return entry

    def _gathered(self, gathered: Gathered) -> Json:
        senders = [
            self.party(one.slot) | {"arc": one.arc, "self": one.slot == self._slot}
            for one in gathered.deliveries
        ]
        others, winners = gathered.others, gathered.winners
        return {
            "terms": [self.place(*pair) for pair in zip(gathered.terms, senders, strict=True)],
            "senders": senders,
            "weighted": any(one.coefficient is not None for one in gathered.deliveries),
            "aggregation": gathered.aggregation,
            "over": gathered.over,
            "winners": None if winners is None else [self.party(slot) for slot in winners.tolist()],
            "others": others
            and {
                "count": len(others.slots),
                "ids": [
                    node_id
                    for slot in others.slots[:_MOST_OTHERS_LIT].tolist()
                    for node_id in self.party(slot)["ids"]
                ],
                "value": exact(others.value),
                "squares": None if others.squares is None else exact(others.squares),
            },
        }


def _strongest_products(quantity: Mapped) -> Json:
    """For each output, the inputs that add most to it, and the sum of the remaining products."""
    argument = quantity.terms[0].value
    present = np.flatnonzero(argument)
    weights = quantity.matrix[:, present]
    products = weights * argument[present]
    count = len(present) if len(present) <= _PRODUCTS_SHOWN + 1 else _PRODUCTS_SHOWN
    order = np.argsort(-np.abs(products), axis=1, kind="stable")
    return {
        "matrix": quantity.matrix_symbol,
        "picks": present[order[:, :count]],
        "weights": [exact(row) for row in np.take_along_axis(weights, order[:, :count], axis=1)],
        "rest": exact(np.take_along_axis(products, order[:, count:], axis=1).sum(axis=1)),
        "restCount": len(present) - count,
    }
