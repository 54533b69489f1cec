"""One node's computation, layer by layer, under the user's own ids."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.models.tensors import ADDED
from engine.tracing.recorder import Exchange, LayerCall, record
from engine.tracing.traffic import Traffic, traffic_of
from engine.training.predictor import Predictor
from engine.training.target import Target


@dataclass(frozen=True, eq=False)
class Message:
    source: str
    """A node's id, or a name in brackets for a node that the model added."""
    source_row: int
    coefficients: Floats
    """One a head."""
    value: Floats
    """Includes the coefficient; heads stand side by side."""


@dataclass(frozen=True, eq=False)
class LayerTrace:
    """One round of messages at the traced node. A layer that reaches k hops has k rounds."""

    title: str
    has_attention: bool
    aggregation: str | None
    """None for a layer that passes no messages. A mean is the sum of its messages' values."""
    state: Floats
    """The node's state as the layer received it."""
    messages: tuple[Message, ...]
    aggregate: Floats
    """Before any bias or merging of heads."""
    terms: dict[str, Floats]
    """Named steps between the aggregate and the result."""
    result: Floats
    output: Floats
    """The result after the residual link, normalisation and activation."""
    traffic: Traffic
    """Every message of this round that the traced node's final output depends on."""


@dataclass(frozen=True, eq=False)
class Trace:
    graph: Graph
    """The graph, or the member of a collection, to which all rows refer."""
    node: str
    reach: int | None
    field_rows: Ints
    field_hops: Ints
    """For each node of the receptive field, the fewest arcs to the traced node."""
    layers: tuple[LayerTrace, ...]


def trace_node(predictor: Predictor, target: Target) -> Trace:
    holder = target.holder(predictor.graph)
    if target.node is None:
        raise UserError("Name the node to trace.")
    row = holder.node_row(target.node)
    field = predictor.field_round(holder, np.array([row]))
    calls = record(predictor.network(), field.inputs)
    connected = field.hops >= 0
    return Trace(
        graph=holder,
        node=target.node,
        reach=predictor.reach,
        field_rows=_array(field.inputs.graph.node_rows[connected]),
        field_hops=_array(field.hops[connected]),
        layers=_trace_calls(calls, holder, row),
    )


def _trace_calls(calls: list[LayerCall], graph: Graph, row: int) -> tuple[LayerTrace, ...]:
    """Works back from the last round, since each round needs the senders of the one after it."""
    traces = []
    needed = np.array([row])
    for number, call in reversed(list(enumerate(calls, start=1))):
        slots = (call.graph.node_rows == row).nonzero().flatten()
        if len(slots) == 0:
            continue  # Pooling has removed the node.
        rounds: list[Exchange | None] = [*call.exchanges] or [None]
        for step, exchange in reversed(list(enumerate(rounds, start=1))):
            traffic = traffic_of(call, exchange).into(needed)
            needed = np.union1d(needed, traffic.source_rows)
            title = f"Layer {number}" + (f", step {step}" if len(rounds) > 1 else "")
            traces.append(_trace_round(title, call, exchange, int(slots[0]), graph, traffic))
    return tuple(reversed(traces))


def _trace_round(
    title: str,
    call: LayerCall,
    exchange: Exchange | None,
    slot: int,
    graph: Graph,
    traffic: Traffic,
) -> LayerTrace:
    state = call.states[slot]
    aggregate = state.new_empty(0) if exchange is None else exchange.aggregate[slot]
    is_last = exchange is None or exchange is call.exchanges[-1]
    terms = call.layer.update_terms(state, aggregate) if is_last else {}
    return LayerTrace(
        title=title,
        has_attention=call.layer.has_attention,
        aggregation=exchange and exchange.aggregation,
        state=_array(state),
        messages=() if exchange is None else _messages_to(slot, exchange, call, graph),
        aggregate=_array(aggregate),
        terms={name: _array(term) for name, term in terms.items()},
        result=_array(call.result[slot] if is_last else aggregate),
        output=_array(call.output[slot] if is_last else aggregate),
        traffic=traffic,
    )


def _messages_to(
    slot: int, exchange: Exchange, call: LayerCall, graph: Graph
) -> tuple[Message, ...]:
    source, target = exchange.edge_index
    arcs = torch.nonzero(target == slot).flatten()
    rows = call.graph.node_rows[source[arcs]].tolist()
    return tuple(
        Message(
            source="(master)" if row == ADDED else graph.node_ids[row],
            source_row=row,
            coefficients=_array(exchange.coefficients[arc]),
            value=_array(exchange.messages[arc]),
        )
        for arc, row in zip(arcs.tolist(), rows, strict=True)
    )


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().flatten().cpu().numpy().copy()
