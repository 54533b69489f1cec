"""One update, such as a node's in one layer, as the numbers that the page unfolds."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from engine.figures.messages.computation import Computation, Stage, party
from engine.figures.wire import Json, numbers
from engine.graphs.arrays import Floats
from engine.models.quantities import Applied, Mapped, Quantity, Rescaled, Sum
from engine.models.tensors import ADDED
from engine.tracing.gathering import Delivery, Gathered, Update, parts_of

_DIGITS = 8
_PRODUCTS_SHOWN = 4
_MOST_OTHERS_LIT = 200


class Parties(Protocol):
    """Names whoever stands in a slot."""

    def party(self, slot: int) -> Json: ...

    def detail(self, gathered: Gathered, delivery: Delivery) -> Json:
        """What is said of a sender, beside its name."""


def worksheet(title: str, parties: Parties, slot: int, update: Update) -> Json:
    """Quantities refer to earlier ones by their place in the list."""
    writer = _Writer(parties)
    # Notes that lead up to the output come before it; the next global state comes after.
    leading = {
        *update.gatherings,
        *(part for part in parts_of(update.output) if part in update.notes),
    }
    earlier = [note for note in update.notes if leading.intersection(parts_of(note))]
    for quantity in (*earlier, update.output, *update.notes):
        writer.place(quantity, None)
    return {
        "title": title,
        "node": parties.party(slot),
        "quantities": writer.entries,
        "output": writer.place(update.output, None),
        "gatherings": [writer.place(gathered, None) for gathered in update.gatherings],
    }


def layer_sheet(computation: Computation, stage: Stage, slot: int, update: Update) -> Json:
    is_last = stage is computation.stages[-1]
    return worksheet(stage.title, _LayerParties(computation, stage, slot), slot, update) | {
        "remark": "the layer’s own output",
        "channels": {
            "features": stage.channels,
            "edge features": (*computation.predictor.run.encoding.edge_feature_names, "added edge"),
            "outputs": computation.output_names if is_last else None,
        },
    }


def exact(values: Floats) -> list[float | None]:
    """Most of a bag of words is zero, and zeros need no rounding."""
    listed: list[float | None] = [0] * len(values)
    present = np.flatnonzero(values)
    for place, number in zip(present.tolist(), numbers(values[present], _DIGITS), strict=True):
        listed[place] = number
    return listed


class _LayerParties:
    def __init__(self, computation: Computation, stage: Stage, slot: int) -> None:
        self._computation, self._stage, self._slot = computation, stage, slot

    def party(self, slot: int) -> Json:
        return party(self._computation.graph, int(self._stage.rows[slot]))

    def detail(self, gathered: Gathered, delivery: Delivery) -> Json:
        if gathered.letter == "e":
            is_own = self._stage.rows[delivery.slot] < ADDED
            return {"detail": "hyperedge" if is_own else "and its neighbours"}
        relation = self._relation(delivery)
        return {
            "detail": "itself" if delivery.slot == self._slot else relation,
            "relation": relation,
        }

    def _relation(self, delivery: Delivery) -> str:
        """The type of the edge on which a message arrives, for a model that reads types."""
        graph, wiring = self._computation.graph, self._stage.call.graph
        reads_types = "edge types" in self._computation.predictor.architecture.uses
        if not reads_types or (edge := int(wiring.edge_rows[delivery.arc])) == ADDED:
            return ""
        types = graph.edge_types
        name = "" if types is None or types.codes[edge] < 0 else types.categories[types.codes[edge]]
        is_inverse = graph.directed and graph.edges[0, edge] != self._stage.rows[delivery.slot]
        return f"{name or 'edge'}⁻¹" if is_inverse else name


class _Writer:
    def __init__(self, parties: Parties) -> None:
        self.entries: list[Json] = []
        self._parties = parties
        self._places: dict[Quantity, int] = {}

    def place(self, quantity: Quantity, sender: Json | None) -> int:
        if quantity not in self._places:
            entry = self._entry(quantity, sender)
            self._places[quantity] = len(self.entries)
            self.entries.append(entry)
        return self._places[quantity]

    def _entry(self, quantity: Quantity, sender: Json | None) -> Json:
        entry: Json = {
            "kind": type(quantity).__name__.lower(),
            "symbol": quantity.symbol,
            "title": quantity.title,
            "value": exact(quantity.value),
            "sender": sender,
        }
        if isinstance(quantity, Gathered):
            return entry | self._gathered(quantity, sender)
        entry["terms"] = [self.place(term, sender) for term in quantity.terms]
        match quantity:
            case Sum():
                entry["signs"] = quantity.signs
            case Applied():
                entry["function"] = quantity.function
            case Rescaled():
                entry["function"] = quantity.function
                entry |= {"scale": exact(quantity.scale), "shift": exact(quantity.shift)}
            case Mapped():
                entry |= _strongest_products(quantity)
        return entry

    def _sender(self, gathered: Gathered, delivery: Delivery, hyperedge: Json | None) -> Json:
        return {
            **self._parties.party(delivery.slot),
            **self._parties.detail(gathered, delivery),
            "letter": gathered.letter,
            "to": hyperedge,
            "key": f"{gathered.round_index}/{delivery.arc}",
        }

    def _gathered(self, gathered: Gathered, hyperedge: Json | None) -> Json:
        senders = [self._sender(gathered, one, hyperedge) for one in gathered.deliveries]
        for delivery, message, sender in zip(
            gathered.deliveries, gathered.terms, senders, strict=True
        ):
            for quantity in (*delivery.notes, message):
                self.place(quantity, sender)
        others, winners, party = gathered.others, gathered.winners, self._parties.party
        return {
            "terms": [self._places[message] for message in gathered.terms],
            "senders": senders,
            "weighted": any(one.coefficient is not None for one in gathered.deliveries),
            "aggregation": gathered.aggregation,
            "letter": gathered.letter,
            "winners": None if winners is None else [party(slot) for slot in winners.tolist()],
            "others": others
            and {
                "count": len(others.slots),
                "ids": [
                    node_id
                    for slot in others.slots[:_MOST_OTHERS_LIT].tolist()
                    for node_id in party(slot)["ids"]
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
