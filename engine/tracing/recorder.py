"""Listens to a forward pass through PyG's hooks."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from engine.models.layer import Layer, message_passers
from engine.models.sparse import Features, to_dense
from engine.models.stack import Block
from engine.models.tensors import GraphTensors
from engine.training.inputs import Inputs


@dataclass(frozen=True, eq=False)
class Exchange:
    """One `propagate` call. A message includes its coefficient, a mean's 1/count too."""

    edge_index: Tensor
    coefficients: Tensor
    """Shape (arcs, heads)."""
    messages: Tensor
    aggregation: str
    aggregate: Tensor


@dataclass(eq=False)
class LayerCall:
    """One call of a layer. Most hold one exchange; a layer that ignores edges holds none."""

    layer: Layer
    graph: GraphTensors
    states: Tensor
    exchanges: list[Exchange]
    result: Tensor
    output: Tensor
    """The result after the residual link, normalisation and activation: the next layer's input."""


def record(network: nn.Module, inputs: Inputs) -> list[LayerCall]:
    """Run the network on the plain path, and give its layers' calls in order."""
    listener = _Listener()
    with ExitStack() as hooks, torch.no_grad():
        for module in network.modules():
            if isinstance(module, Layer):
                hooks.enter_context(module.register_forward_hook(listener.after_layer))
            elif isinstance(module, Block):
                hooks.enter_context(module.register_forward_hook(listener.after_block))
        for conv in message_passers(network):
            hooks.enter_context(conv.register_propagate_forward_pre_hook(listener.before_propagate))
            hooks.enter_context(conv.register_message_forward_hook(listener.after_message))
            hooks.enter_context(conv.register_aggregate_forward_hook(listener.after_aggregate))
        listener.owner = {
            conv: layer
            for layer in network.modules()
            if isinstance(layer, Layer)
            for conv in message_passers(layer)
        }
        network(inputs.features, replace(inputs.graph, plain=True))
    return listener.calls


class _Listener:
    def __init__(self) -> None:
        self.calls: list[LayerCall] = []
        self.owner: dict[MessagePassing, Layer] = {}
        self._exchanges: list[Exchange] = []

    def before_propagate(self, _conv: MessagePassing, arguments: tuple[Any, ...]) -> None:
        self._edge_index = arguments[0]

    def after_message(self, conv: MessagePassing, arguments: Any, messages: Tensor) -> None:
        self._messages = messages.flatten(1)
        factors = self.owner[conv].coefficients(arguments[0])
        if factors is None:
            factors = messages.new_ones(len(messages))
        self._coefficients = factors.unsqueeze(-1).flatten(1)

    def after_aggregate(self, conv: MessagePassing, _arguments: Any, aggregate: Tensor) -> None:
        aggregation = "sum" if conv.aggr == "add" else str(conv.aggr)
        coefficients, messages = self._coefficients, self._messages
        if aggregation == "mean":
            target = self._edge_index[1]
            counts = torch.bincount(target)[target].unsqueeze(1)
            coefficients, messages = coefficients / counts, messages / counts
        self._exchanges.append(
            Exchange(self._edge_index, coefficients, messages, aggregation, aggregate.clone())
        )

    def after_layer(
        self, layer: Layer, arguments: tuple[Features, GraphTensors], result: Tensor
    ) -> None:
        states, graph = arguments
        self.calls.append(
            LayerCall(layer, graph, to_dense(states), self._exchanges, result, result)
        )
        self._exchanges = []

    def after_block(self, _block: Block, _arguments: Any, output: Tensor) -> None:
        self.calls[-1].output = output
