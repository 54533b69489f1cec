"""Puts each of a user's `MessagePassing` modules inside a `Layer`, where it can be traced."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GATv2Conv, MessagePassing, TransformerConv

from engine.errors import UserError
from engine.models.attention import AttentionLayer, AttentionOptions
from engine.models.layer import Layer
from engine.models.tensors import GraphTensors

_traced_graph: ContextVar[GraphTensors | None] = ContextVar("traced_graph", default=None)


class OwnLayer(Layer):
    """The call under way is left here for a moment. Only private copies are ever traced."""

    conv: MessagePassing
    pending: Callable[[Tensor], Tensor] | None = None

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        def check_arcs(conv: MessagePassing, arguments: tuple[Any, ...]) -> None:
            if not _begins_with_arcs(arguments[0], graph):
                raise UserError(
                    f"{type(conv).__name__} reorders or splits the edges that it is given, so its "
                    "messages cannot be matched to them."
                )

        assert self.pending is not None
        with self.conv.register_propagate_forward_pre_hook(check_arcs):
            return self.pending(states)


class OwnAttentionLayer(OwnLayer, AttentionLayer):
    def coefficients(self, message_arguments: Mapping[str, Any]) -> Tensor | None:
        is_inside_message = isinstance(self.conv, TransformerConv)
        self._weights = self.conv._alpha if is_inside_message else message_arguments["alpha"]
        return self._weights

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        """No hook sees the raw scores. These differ from them by a constant for each node."""
        return self._weights.clamp(min=torch.finfo().tiny).log()


class StandIn(nn.Module):
    """Takes a module's place in the user's model, and passes every call and attribute on to it."""

    def __init__(self, conv: MessagePassing) -> None:
        super().__init__()
        is_attention = isinstance(conv, GATConv | GATv2Conv | TransformerConv)
        self.layer = (
            OwnAttentionLayer(conv.out_channels, False, AttentionOptions(heads=conv.heads))
            if is_attention
            else OwnLayer(getattr(conv, "out_channels", 0))
        )
        self.layer.conv = conv

    def __getattr__(self, name: str) -> Any:
        if name == "layer" or name.startswith("_"):
            return super().__getattr__(name)
        return getattr(self.layer.conv, name)

    def forward(self, x: Any, *arguments: Any, **named: Any) -> Any:
        graph, layer = _traced_graph.get(), self.layer
        if graph is None or not _is_on(graph, x, (*arguments, *named.values())):
            return layer.conv(x, *arguments, **named)
        results = []

        def run(states: Tensor) -> Tensor:
            results.append(layer.conv(states, *arguments, **named))
            # A module that is asked for its attention weights gives a pair.
            return results[0] if isinstance(results[0], Tensor) else results[0][0]

        layer.pending = run
        try:
            layer(x, graph)
        finally:
            layer.pending = None
        return results[0]


def install_stand_ins(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, MessagePassing):
            setattr(module, name, StandIn(child))
        else:
            install_stand_ins(child)


def forget_caches(model: nn.Module) -> None:
    """A cached layer would go on using the first graph that it saw."""
    for module in model.modules():
        if isinstance(module, MessagePassing) and hasattr(module, "cached"):
            module.cached = False
            vars(module).update({name: None for name in vars(module) if name.startswith("_cached")})


@contextmanager
def tracing(graph: GraphTensors) -> Iterator[None]:
    """Within this, stand-ins that are called on the graph's arcs go through their layers."""
    token = _traced_graph.set(graph if graph.plain else None)
    try:
        yield
    finally:
        _traced_graph.reset(token)


def _is_on(graph: GraphTensors, states: Any, others: tuple[Any, ...]) -> bool:
    """After pooling, say, a module runs on a graph of the model's own making."""
    has_all_nodes = isinstance(states, Tensor) and len(states) == graph.node_count
    return has_all_nodes and any(_begins_with_arcs(other, graph) for other in others)


def _begins_with_arcs(candidate: Any, graph: GraphTensors) -> bool:
    return (
        isinstance(candidate, Tensor)
        and candidate.dim() == 2
        and candidate.dtype == torch.int64
        and torch.equal(candidate[:, : graph.arc_count], graph.edge_index)
    )
