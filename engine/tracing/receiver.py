"""Works one node's update out again, from a recorded call and the layer's description of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.models.layer import Finish
from engine.models.quantities import Given, Opaque, Quantity, as_array, spread
from engine.models.stack import Block
from engine.models.update import Carry, Described, Pass, Sender, bias, through
from engine.tracing.recorder import Exchange, LayerCall

MOST_MESSAGES = 6
"""A node with more shows one fewer than this, and all others as one term."""
_ROUNDS_AS_SENT = 3

Passes = dict[nn.Module, list[Pass]]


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


class RecordedReceiver:
    def __init__(self, call: LayerCall, passes: Passes, slot: int, state_title: str) -> None:
        self.slot, self.graph, self.rounds = slot, call.graph, len(call.exchanges)
        self.state: Quantity = Given.of("h_i", state_title, call.states[slot])
        self._call, self._passes = call, passes
        self._notes: list[Quantity] = []

    def work_out(self, holder: nn.Module) -> Update:
        """The layer's own rule, then what surrounds the layer in the module that holds it."""
        describers = [part for part in (holder, self._call.layer) if isinstance(part, Described)]
        result = describers[0].spell_out(self) if describers else self._from_the_record()
        output = self._finished(result, holder).named("h′_i", "new state")
        gatherings = {
            part.round_index: part
            for whole in (*self._notes, output)
            for part in parts_of(whole, within_messages=False)
            if isinstance(part, Gathered)
        }
        ordered = tuple(gatherings[index] for index in sorted(gatherings))
        return Update(output, tuple(self._notes), ordered)

    def gather(
        self,
        carry: Carry,
        weight: str = "",
        *,
        round_index: int = 0,
        letter: str = "j",
        at: Sender | None = None,
    ) -> Quantity:
        exchange = self._call.exchanges[round_index]
        if exchange.aggregation not in ("sum", "mean", "max", "var"):
            raise UserError(
                "Only a sum, a mean, a maximum or a variance of messages can be unfolded, and "
                f"this model aggregates by {exchange.aggregation}."
            )
        arcs = (exchange.edge_index[1] == (at or self).slot).nonzero().flatten()
        arcs = arcs[exchange.messages[arcs].norm(dim=1).argsort(descending=True, stable=True)]
        sent, slots = as_array(exchange.messages[arcs]), exchange.edge_index[0, arcs].numpy()
        count = len(arcs) if len(arcs) <= MOST_MESSAGES else MOST_MESSAGES - 1
        ends = ("i" if at is None else "e") + letter
        shown = [self._deliver(exchange, arc, carry, weight, ends) for arc in arcs[:count].tolist()]
        terms = tuple(delivery.message for delivery in shown)
        aggregation = exchange.aggregation
        return Gathered(
            value=_reduce(aggregation, np.vstack([*(term.value for term in terms), sent[count:]])),
            terms=terms,
            aggregation=aggregation,
            letter=letter,
            round_index=round_index % self.rounds,
            deliveries=tuple(shown),
            others=_others(aggregation, slots[count:], sent[count:]),
            winners=slots[sent.argmax(axis=0)] if aggregation == "max" and len(sent) else None,
        )

    def passes(self, module: nn.Module) -> list[Pass]:
        return self._passes.get(module, [])

    def note(self, quantity: Quantity) -> None:
        self._notes.append(quantity)

    def _deliver(
        self, exchange: Exchange, arc: int, carry: Carry, weight: str, ends: str
    ) -> Delivery:
        slot, states = int(exchange.edge_index[0, arc]), self._call.states
        # A hyperedge stands after the nodes, and has no state of its own.
        held = states[slot] if slot < len(states) else states.new_zeros(states.shape[1])
        outer_notes, self._notes = self._notes, []
        carried = carry(Sender(Given.of("h_j", self.state.title, held), slot, arc))
        notes, self._notes = tuple(self._notes), outer_notes
        if self._call.layer.has_attention:
            weight = "attention weight"
        elif exchange.aggregation == "mean":
            weight = "1 ÷ the number of messages"
        if not weight:
            return Delivery(slot, arc, None, carried, notes)
        symbol = f"{'α' if self._call.layer.has_attention else 'c'}_{ends}"
        return Delivery(
            slot, arc, Given.of(symbol, weight, exchange.coefficients[arc]), carried, notes
        )

    def _from_the_record(self) -> Quantity:
        """For a layer that does not describe itself, such as a user's own."""
        result = as_array(self._call.result[self.slot]).ravel()
        gathered = [self._as_sent(index) for index in range(self.rounds)[-_ROUNDS_AS_SENT:]]
        if len(gathered) == 1 and len(gathered[0].value) == len(result):
            parameters = self._call.layer.named_parameters()
            shifts = (bias(values) for name, values in parameters if name == "conv.bias")
            for guess in (*(gathered[0] + shift for shift in shifts), gathered[0]):
                if np.allclose(guess.value, result, atol=1e-6):
                    return guess
        named = (
            one.named("a" + "′" * primes + "_i", "aggregate") for primes, one in enumerate(gathered)
        )
        return Opaque(value=result, terms=(self.state, *named))

    def _as_sent(self, round_index: int) -> Quantity:
        exchange = self._call.exchanges[round_index]

        def carry(sender: Sender) -> Quantity:
            sent, factors = exchange.messages[sender.arc], exchange.coefficients[sender.arc]
            divisors = spread(as_array(factors.where(factors != 0, 1)), len(sent))
            return Given.of("m_j", "what the sender passes on", as_array(sent) / divisors)

        weight = "the layer’s own coefficient" if (exchange.coefficients != 1).any() else ""
        return self.gather(carry, weight, round_index=round_index)

    def _finished(self, result: Quantity, holder: nn.Module) -> Quantity:
        if isinstance(holder, Block):
            if holder.shortcut is not None:
                result = result + through(holder.shortcut, self.state, "skip")
            return through(holder.finish, result)
        for module, passes in self._passes.items():
            for one in passes if isinstance(module, Finish) else ():
                if one.given is self._call.result:
                    return through(module, self._with_addend(result, *one.arguments[1:]))
        return result

    def _with_addend(self, result: Quantity, beside: Tensor | None = None) -> Quantity:
        if beside is None:
            return result
        addend = as_array(beside[self.slot])
        if np.array_equal(addend, self.state.value[: len(addend)]):
            return result + Given.of("h_i", "own state, by the residual link", addend)
        return result + Given.of("s_i", "what the other copies share", addend)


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
