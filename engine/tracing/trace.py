"""One node's computation, layer by layer, under the user's own ids."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.models.tensors import ADDED
from engine.tracing.copies import Copy, copies_holding
from engine.tracing.recorder import on_host, record
from engine.tracing.rounds import Round, rounds_of
from engine.tracing.traffic import Traffic, traffic_of
from engine.training.predictor import Predictor, ReceptiveField
from engine.training.target import Target


@dataclass(frozen=True, eq=False)
class Message:
    source: str
    """A node's id, or a name in brackets for a master node or a hyperedge."""
    source_row: int
    coefficients: Floats
    """One a head."""
    value: Floats
    """Includes the coefficient; heads stand side by side."""
    edge_row: int = ADDED
    relation: str | None = None
    """The type of the edge that carried it, for a model that reads types."""
    against_edge: bool = False
    """Whether it travelled against a directed edge, as on an inverse relation."""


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
    result: Floats
    output: Floats
    """The result after the residual link, normalisation and activation."""
    traffic: Traffic
    """Every message of this round that the traced node's final output depends on."""
    kept_rows: Ints | None = None
    """The nodes that pooling keeps after this round, if it pools here; in order, if it sorts."""


@dataclass(frozen=True, eq=False)
class Trace:
    graph: Graph
    """The graph, or the member of a collection, to which all rows refer."""
    node: str
    reach: int | None
    field_rows: Ints
    field_hops: Ints
    """For each node of the receptive field, the fewest steps to the traced node."""
    layers: tuple[LayerTrace, ...]
    """They end early if pooling drops the node."""
    notes: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()
    """Where the model works on altered copies of the graph, those that hold the node."""
    copy: int | None = None
    """Which of them the layers show."""


def trace_node(predictor: Predictor, target: Target, copy: int | None = None) -> Trace:
    """`copy` picks one of an earlier trace's `copies`; by default it is the first."""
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
    shown = _chosen_copy(copies, copy)
    rounds = rounds_of(calls, row, None if shown is None else copies[shown].member)
    reads_types = "edge types" in predictor.architecture.uses
    layers = tuple(_trace_round(one, holder, reads_types) for one in rounds)
    notes = [predictor.architecture.trace_note, _dropping_note(layers, row)]
    if shown is not None:
        notes.append(f"Shown: the copy {copies[shown].name}. The node is in {len(copies)} in all.")
    field_rows, field_hops = _field(field, layers)
    return Trace(
        graph=holder,
        node=target.node,
        reach=predictor.reach,
        field_rows=field_rows,
        field_hops=field_hops,
        layers=layers,
        notes=tuple(note for note in notes if note),
        copies=tuple(one.name for one in copies),
        copy=shown,
    )


def _chosen_copy(copies: list[Copy], wanted: int | None) -> int | None:
    if wanted is not None and not 0 <= wanted < len(copies):
        raise UserError(f"The node is in {len(copies)} copies of its graph. Choose one of those.")
    return (wanted or 0) if copies else None


def _trace_round(one: Round, graph: Graph, reads_types: bool) -> LayerTrace:
    call, exchange, slot = one.call, one.exchange, one.slot
    state = call.states[slot]
    aggregate = state.new_empty(0) if exchange is None else exchange.aggregate[slot]
    kept_rows = call.kept_rows if one.is_last else None
    return LayerTrace(
        title=one.title,
        has_attention=call.layer.has_attention,
        aggregation=None if exchange is None else exchange.aggregation,
        state=_array(state),
        messages=_messages(one, graph, reads_types),
        aggregate=_array(aggregate),
        result=_array(call.result[slot] if one.is_last else aggregate),
        output=_array(call.output[slot] if one.is_last else aggregate),
        traffic=traffic_of(call, exchange, one.needed_arcs),
        kept_rows=None if kept_rows is None else _array(kept_rows),
    )


def _messages(one: Round, graph: Graph, reads_types: bool) -> tuple[Message, ...]:
    if one.exchange is None:
        return ()
    arcs = (one.exchange.edge_index[1] == one.slot).nonzero().flatten()
    traffic = traffic_of(one.call, one.exchange, arcs)
    rows = zip(traffic.source_rows.tolist(), traffic.edge_rows.tolist(), strict=True)
    values = one.exchange.messages[arcs].cpu().numpy()
    return tuple(
        Message(
            source=_sender_name(graph, source, int(traffic.hyperedge_rows[index])),
            source_row=source,
            coefficients=traffic.coefficients[index],
            value=values[index],
            edge_row=edge,
            relation=_type_name(graph, edge) if reads_types else None,
            against_edge=graph.directed and edge != ADDED and int(graph.edges[0, edge]) != source,
        )
        for index, (source, edge) in enumerate(rows)
    )


def _sender_name(graph: Graph, node_row: int, hyperedge_row: int) -> str:
    if graph.hyperedges is not None and hyperedge_row >= 0:
        return f"(hyperedge {graph.hyperedges.ids[hyperedge_row]})"
    return "(master)" if node_row == ADDED else graph.node_ids[node_row]


def _type_name(graph: Graph, edge_row: int) -> str | None:
    types = graph.edge_types
    if types is None or edge_row == ADDED or types.codes[edge_row] < 0:
        return None
    return types.categories[types.codes[edge_row]]


def _dropping_note(layers: tuple[LayerTrace, ...], row: int) -> str | None:
    for layer in layers:
        if layer.kept_rows is not None and row not in layer.kept_rows:
            return f"Pooling drops this node after “{layer.title}”, so its trace ends there."
    return None


def _field(field: ReceptiveField, layers: tuple[LayerTrace, ...]) -> tuple[Ints, Ints]:
    """Also counts senders that no arcs lead from: across a hyperedge, or against an edge."""
    hops = np.full(field.graph.node_count, -1)
    hops[_array(field.inputs.graph.node_rows)] = _array(field.hops)
    for steps, layer in enumerate(reversed(layers), start=1):
        senders = layer.traffic.source_rows[layer.traffic.source_rows != ADDED]
        hops[senders[hops[senders] < 0]] = steps
    rows = np.flatnonzero(hops >= 0)
    return rows, hops[rows]


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().flatten().cpu().numpy().copy()
