"""One node's computation, layer by layer, under the user's own ids."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from engine.errors import UserError
from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.models.tensors import ADDED
from engine.tracing.copies import copies_holding
from engine.tracing.recorder import on_host, record
from engine.tracing.rounds import Round, rounds_of
from engine.tracing.traffic import traffic_of
from engine.training.predictor import Predictor
from engine.training.target import Target


@dataclass(frozen=True, eq=False)
class Message:
    source: str
    """A node's id, or a name in brackets for a master node or a hyperedge."""
    coefficients: Floats
    """One a head."""
    value: Floats
    """Includes the coefficient; heads stand side by side."""


@dataclass(frozen=True, eq=False)
class LayerTrace:
    """One round of messages at the traced node. A layer that reaches k hops has k rounds."""

    title: str
    aggregation: str | None
    """None for a layer that passes no messages. A mean is the sum of its messages' values."""
    messages: tuple[Message, ...]
    aggregate: Floats
    """Before any bias or merging of heads."""
    result: Floats
    output: Floats
    """The result after the residual link, normalisation and activation."""


@dataclass(frozen=True, eq=False)
class Trace:
    layers: tuple[LayerTrace, ...]
    """They end early if pooling drops the node."""
    notes: tuple[str, ...]


def trace_node(predictor: Predictor, target: Target) -> Trace:
    """Where the model works on altered copies of the graph, it follows the most telling one."""
    if reason := predictor.why_no_messages:
        raise UserError(reason)
    holder = target.holder(predictor.graph)
    if target.node is None:
        raise UserError("Name the node to trace.")
    row = holder.node_row(target.node)
    field = predictor.field_round(holder, np.array([row]))
    predictor.require_room_to_follow(field)
    calls = [on_host(call) for call in record(predictor.network(), field.inputs)]
    copies = copies_holding(row, calls, holder)
    rounds = rounds_of(calls, row, copies[0].member if copies else None)
    notes = [predictor.architecture.trace_note, _dropping_note(rounds, row)]
    if copies:
        notes.append(f"Shown: the copy {copies[0].name}. The node is in {len(copies)} in all.")
    return Trace(tuple(_trace_round(one, holder) for one in rounds), tuple(filter(None, notes)))


def _trace_round(one: Round, graph: Graph) -> LayerTrace:
    call, exchange, slot = one.call, one.exchange, one.slot
    aggregate = call.states.new_empty(0) if exchange is None else exchange.aggregate[slot]
    return LayerTrace(
        title=one.title,
        aggregation=None if exchange is None else exchange.aggregation,
        messages=_messages(one, graph),
        aggregate=_array(aggregate),
        result=_array(call.result[slot] if one.is_last else aggregate),
        output=_array(call.output[slot] if one.is_last else aggregate),
    )


def _messages(one: Round, graph: Graph) -> tuple[Message, ...]:
    if one.exchange is None:
        return ()
    arcs = (one.exchange.edge_index[1] == one.slot).nonzero().flatten()
    traffic = traffic_of(one.call, one.exchange, arcs)
    senders = zip(traffic.source_rows.tolist(), traffic.hyperedge_rows.tolist(), strict=True)
    names = (_sender_name(graph, *rows) for rows in senders)
    return tuple(map(Message, names, traffic.coefficients, one.exchange.messages[arcs].numpy()))


def _sender_name(graph: Graph, node_row: int, hyperedge_row: int) -> str:
    if graph.hyperedges is not None and hyperedge_row >= 0:
        return f"(hyperedge {graph.hyperedges.ids[hyperedge_row]})"
    return "(master)" if node_row == ADDED else graph.node_ids[node_row]


def _dropping_note(rounds: list[Round], row: int) -> str | None:
    for one in rounds:
        if one.call.kept_rows is not None and row not in one.call.kept_rows:
            return f"Pooling drops this node after “{one.title}”, so its trace ends there."
    return None


def _array(tensor: Tensor) -> Floats:
    """A copy, so that one row does not keep the whole layer's states alive."""
    return tensor.flatten().numpy().copy()
