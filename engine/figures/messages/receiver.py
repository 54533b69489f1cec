"""Works one node's update out again, from a recorded call and the layer's description of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn

from engine.figures.messages.rules import describe
from engine.graphs.arrays import Floats, Ints
from engine.models.quantities import Given, Quantity, as_array
from engine.models.stack import Block
from engine.models.update import Carry, Sender, through
from engine.tracing.recorder import LayerCall

MOST_MESSAGES = 6
"""A node with more shows one fewer than this, and all others as one term."""

Passes = dict[nn.Module, list[tuple[Tensor, Tensor]]]
"""For each part of a layer, its first input and its output at each call."""


@dataclass(frozen=True, eq=False)
class Delivery:
    """One message that is shown in full."""

    slot: int
    arc: int
    coefficient: Quantity | None
    carried: Quantity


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
    over: str
    round_index: int
    deliveries: tuple[Delivery, ...]
    others: Others | None
    winners: Ints | None
    """For a maximum, the slot of the sender that wins each channel."""


class RecordedReceiver:
    def __init__(self, call: LayerCall, passes: Passes, slot: int, state_title: str) -> None:
        self.slot, self.graph, self.rounds = slot, call.graph, len(call.exchanges)
        self._call, self._passes, self._state_title = call, passes, state_title
        self.state: Quantity = Given.of("h_i", state_title, call.states[slot])

    def gather(
        self, carry: Carry | str, weight: str = "", round_index: int = 0, over: str = "j"
    ) -> Quantity:
        exchange = self._call.exchanges[round_index]
        arcs = (exchange.edge_index[1] == self.slot).nonzero().flatten()
        arcs = arcs[exchange.messages[arcs].norm(dim=1).argsort(descending=True, stable=True)]
        sent, slots = as_array(exchange.messages[arcs]), exchange.edge_index[0, arcs].numpy()
        count = len(arcs) if len(arcs) <= MOST_MESSAGES else MOST_MESSAGES - 1
        shown = [self._deliver(round_index, arc, carry, weight) for arc in arcs[:count].tolist()]
        terms = tuple(
            one.carried if one.coefficient is None else one.coefficient * one.carried
            for one in shown
        )
        aggregation = exchange.aggregation
        values = np.vstack([*(term.value for term in terms), sent[count:]])
        return Gathered(
            value=_reduce(aggregation, values),
            terms=terms,
            aggregation=aggregation,
            over=over,
            round_index=round_index % self.rounds,
            deliveries=tuple(shown),
            others=_others(aggregation, slots[count:], sent[count:]),
            winners=slots[sent.argmax(axis=0)] if aggregation == "max" and len(sent) else None,
        )

    def input_of(self, module: nn.Module, call: int = 0) -> Tensor:
        return self._passes[module][call][0]

    def output_of(self, module: nn.Module, call: int = 0) -> Tensor:
        return self._passes[module][call][1]

    def _deliver(self, round_index: int, arc: int, carry: Carry | str, weight: str) -> Delivery:
        exchange = self._call.exchanges[round_index]
        slot = int(exchange.edge_index[0, arc])
        factors = as_array(exchange.coefficients[arc])
        if isinstance(carry, str):
            by_head = as_array(exchange.messages[arc]).reshape(len(factors), -1)
            divisors = np.where(factors == 0, 1, factors)[:, None]
            carried: Quantity = Given.of(carry, "what the sender passes on", by_head / divisors)
        else:
            # A sender beyond the states is something other than a node, such as a hyperedge.
            states = self._call.states
            state = Given.of("h_j", self._state_title, states[min(slot, len(states) - 1)])
            carried = carry(Sender(state, slot, arc))
        if self._call.layer.has_attention:
            return Delivery(slot, arc, Given.of("α_ij", "attention weight", factors), carried)
        if exchange.aggregation == "mean":
            weight = weight or "1 ÷ the number of messages"
        return Delivery(slot, arc, Given.of("c_ij", weight, factors) if weight else None, carried)


def work_out(
    call: LayerCall, block: Block | None, passes: Passes, slot: int, state_title: str
) -> Quantity:
    """The node's output: the layer's own rule, then what surrounds the layer."""
    receiver = RecordedReceiver(call, passes, slot, state_title)
    result = describe(call.layer, receiver)
    if block is not None:
        if block.shortcut is not None:
            result = result + through(block.shortcut, receiver.state, "skip")
        result = through(block.finish, result)
    if result.symbol == "h′_i":
        return replace(result, title="new state")
    return result.named("h′_i", "new state")


def gatherings(quantity: Quantity) -> list[Gathered]:
    """The aggregates on which a quantity rests, in the order of their rounds."""
    found: dict[int, Gathered] = {}
    pending, seen = [quantity], set()
    while pending:
        if id(current := pending.pop()) not in seen:
            seen.add(id(current))
            if isinstance(current, Gathered):
                found[id(current.deliveries) if current.deliveries else id(current)] = current
            else:
                pending.extend(current.terms)
    return sorted(reversed(found.values()), key=lambda gathered: gathered.round_index)


def _reduce(aggregation: str, values: Floats) -> Floats:
    if len(values) == 0 or aggregation in ("sum", "mean"):
        return values.sum(axis=0)
    return values.max(axis=0) if aggregation == "max" else values.var(axis=0)


def _others(aggregation: str, slots: Ints, values: Floats) -> Others | None:
    if len(slots) == 0:
        return None
    value = values.max(axis=0) if aggregation == "max" else values.sum(axis=0)
    return Others(slots, value, (values**2).sum(axis=0) if aggregation == "var" else None)
