"""Listens to a forward pass through PyG's hooks."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import MessagePassing

from engine.models.layer import Finish, Layer, message_passers
from engine.models.pooling import Selection
from engine.models.sparse import Features, to_dense
from engine.models.stack import Block
from engine.models.tensors import ADDED, Copies, GraphTensors
from engine.models.terms import Term
from engine.models.update import Pass
from engine.training.inputs import Inputs

Passes = dict[nn.Module, list[Pass]]
_Record = TypeVar("_Record", bound="Exchange | NamedTerm | LayerCall | GraphTensors | Copies")


@dataclass(frozen=True, eq=False)
class Exchange:
    """One `propagate` call. A message includes its coefficient, a mean's 1/count too."""

    edge_index: Tensor
    coefficients: Tensor
    """Shape (arcs, heads)."""
    messages: Tensor
    aggregation: str
    aggregate: Tensor


@dataclass(frozen=True, eq=False)
class NamedTerm:
    """A part of a layer's result that the layer itself named, with one row for each node."""

    step: int
    """The exchange that it followed, counted from 0."""
    title: str
    values: Tensor


@dataclass(eq=False)
class LayerCall:
    """One call of a layer. Most hold one exchange; a layer that ignores edges holds none."""

    layer: Layer
    graph: GraphTensors
    """With any nodes and arcs that the layer added."""
    states: Tensor
    exchanges: list[Exchange]
    terms: list[NamedTerm]
    result: Tensor
    output: Tensor
    """The result after the residual link, normalisation and activation: the next layer's input."""
    kept_rows: Tensor | None = None
    """The record rows of the nodes that pooling kept after this layer, if it pooled here."""

    def edge_rows_of(self, exchange: Exchange) -> Tensor:
        """For each message. A PyG layer may add self-loops of its own after the graph's arcs."""
        added = exchange.edge_index.shape[1] - self.graph.arc_count
        return functional.pad(self.graph.edge_rows, (0, added), value=ADDED)


def record(network: nn.Module, inputs: Inputs) -> list[LayerCall]:
    """Run the network on the plain path, and give its layers' calls in order.

    Calls on the graphs inside nodes are left out: they stay on the fast path. The tensors stay on
    the network's device, and no hook reads one back.
    """
    listener = _Listener(network)
    hook_for: dict[type[nn.Module], Callable[..., None]] = {
        Layer: listener.after_layer,
        Block: listener.after_block,
        Finish: listener.after_finish,
        Term: listener.after_term,
        Selection: listener.after_selection,
    }
    with ExitStack() as hooks, torch.no_grad():
        for module in network.modules():
            if isinstance(module, Layer):
                hooks.enter_context(module.register_forward_pre_hook(listener.before_layer))
            for kind, hook in hook_for.items():
                if isinstance(module, kind):
                    hooks.enter_context(module.register_forward_hook(hook))
        for conv in message_passers(network):
            hooks.enter_context(conv.register_propagate_forward_pre_hook(listener.before_propagate))
            hooks.enter_context(conv.register_message_forward_hook(listener.after_message))
            hooks.enter_context(conv.register_aggregate_forward_hook(listener.after_aggregate))
        network(inputs.features, replace(inputs.graph, plain=True))
    return listener.calls


def on_host(record: _Record) -> _Record:
    """With its tensors copied to the CPU at once, for code that reads them bit by bit."""

    def moved(value: Any) -> Any:
        if isinstance(value, list):
            return [moved(one) for one in value]
        if isinstance(value, Exchange | NamedTerm | GraphTensors | Copies):
            return on_host(value)
        return value.cpu() if isinstance(value, Tensor) else value

    names = (part.name for part in fields(record) if part.init)
    return replace(record, **{name: moved(getattr(record, name)) for name in names})


class _Listener:
    def __init__(self, network: nn.Module) -> None:
        self.calls: list[LayerCall] = []
        self._owner = {
            conv: layer
            for layer in network.modules()
            if isinstance(layer, Layer)
            for conv in message_passers(layer)
        }
        self._exchanges: list[Exchange] = []
        self._terms: list[NamedTerm] = []

    def before_layer(self, _layer: Layer, _arguments: Any) -> None:
        """A user's model may also pass messages outside any layer, on edges of its own making."""
        self._exchanges, self._terms = [], []

    def before_propagate(self, _conv: MessagePassing, arguments: tuple[Any, ...]) -> None:
        self._edge_index = arguments[0]

    def after_message(self, conv: MessagePassing, arguments: Any, messages: Tensor) -> None:
        self._messages = messages.flatten(1)
        factors = self._owner[conv].coefficients(arguments[0])
        if factors is None:
            factors = messages.new_ones(len(messages))
        self._coefficients = factors.unsqueeze(-1).flatten(1)

    def after_aggregate(self, conv: MessagePassing, _arguments: Any, aggregate: Tensor) -> None:
        aggregation = "sum" if conv.aggr == "add" else str(conv.aggr)
        coefficients, messages = self._coefficients, self._messages
        if aggregation == "mean":
            target = self._edge_index[1]
            counts = target.new_zeros(len(aggregate)).index_add_(0, target, torch.ones_like(target))
            counts = counts[target].unsqueeze(1)
            coefficients, messages = coefficients / counts, messages / counts
        self._exchanges.append(
            Exchange(self._edge_index, coefficients, messages, aggregation, aggregate.clone())
        )

    def after_term(self, term: Term, _arguments: Any, values: Tensor) -> None:
        self._terms.append(NamedTerm(max(len(self._exchanges) - 1, 0), term.title, values))

    def after_layer(
        self, layer: Layer, arguments: tuple[Features, GraphTensors], result: Tensor
    ) -> None:
        states, graph = arguments
        if graph.plain:
            wiring, dense = layer.wiring(graph), to_dense(states)
            exchanges, terms = list(self._exchanges), list(self._terms)
            self.calls.append(LayerCall(layer, wiring, dense, exchanges, terms, result, result))

    def after_block(
        self, _block: Block, arguments: tuple[Features, GraphTensors], output: Tensor
    ) -> None:
        if arguments[1].plain:
            self.calls[-1].output = output

    def after_finish(self, _finish: Finish, arguments: tuple[Tensor, ...], output: Tensor) -> None:
        # Edge states are finished in the same way, and are no layer's result.
        if self.calls and arguments[0] is self.calls[-1].result:
            self.calls[-1].output = output

    def after_selection(
        self, _selection: Selection, arguments: tuple[Tensor, GraphTensors], kept: Tensor
    ) -> None:
        self.calls[-1].kept_rows = arguments[1].node_rows[kept]
