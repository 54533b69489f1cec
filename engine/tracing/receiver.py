"""Works one node's update out again, from a recorded call and the layer's description of it."""

from __future__ import annotations

import numpy as np
from torch import Tensor, nn

from engine.errors import UserError
from engine.models.layer import Finish
from engine.models.quantities import Given, Opaque, Quantity, as_array, spread
from engine.models.stack import Block
from engine.models.update import Carry, Described, Pass, Sender, bias, through
from engine.tracing.gathering import Delivery, Update, gathering
from engine.tracing.recorder import Exchange, LayerCall, Passes

_ROUNDS_AS_SENT = 3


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
        return Update.of(output, tuple(self._notes))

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
        sent, slots = as_array(exchange.messages[arcs]), exchange.edge_index[0, arcs].cpu().numpy()
        ends, listed = ("i" if at is None else "e") + letter, arcs.tolist()

        def deliver(place: int) -> Delivery:
            return self._deliver(exchange, listed[place], int(slots[place]), carry, weight, ends)

        return gathering(
            exchange.aggregation, sent, slots, deliver, letter, round_index % self.rounds
        )

    def passes(self, module: nn.Module) -> list[Pass]:
        return self._passes.get(module, [])

    def note(self, quantity: Quantity) -> None:
        self._notes.append(quantity)

    def _deliver(
        self, exchange: Exchange, arc: int, slot: int, carry: Carry, weight: str, ends: str
    ) -> Delivery:
        states = self._call.states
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
