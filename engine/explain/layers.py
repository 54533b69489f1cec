"""Watches the layers in one differentiable pass: their states, and a scale on each one's arcs."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from engine.explain.probe import Probe
from engine.explain.result import Flow
from engine.models.layer import Finish, Layer
from engine.models.sparse import Features
from engine.models.stack import Block
from engine.models.tensors import ADDED, GraphTensors


@dataclass(eq=False)
class Visit:
    """One call of a layer."""

    title: str
    role: str
    graph: GraphTensors
    scale: Tensor
    """The gradient with respect to this is that of the layer's own messages."""
    states: Tensor
    """After the activation."""


@dataclass(frozen=True, eq=False)
class Watched:
    quantity: Tensor
    entries: Tensor
    arcs: Tensor
    visits: list[Visit]

    def gradients(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        return torch.autograd.grad(self.quantity, inputs, retain_graph=True, materialize_grads=True)


def watch(probe: Probe) -> Watched:
    entries, arcs = (
        whole.clone().requires_grad_() for whole in (probe.whole_entries, probe.whole_arcs)
    )
    listener = _Listener()
    with ExitStack() as hooks:
        for module in probe.network.modules():
            if isinstance(module, Layer):
                hooks.enter_context(module.register_forward_pre_hook(listener.before_layer))
                hooks.enter_context(module.register_forward_hook(listener.after_layer))
            elif isinstance(module, Block | Finish):
                hooks.enter_context(module.register_forward_hook(listener.after_activation))
        outputs = probe.scaled_outputs(entries[None], arcs[None])[0]
    return Watched(probe.quantity_of(outputs), entries, arcs, listener.visits)


def at_nodes(probe: Probe, visit: Visit, values: Tensor) -> Tensor:
    """From a row for each of a layer's states to one for each of the probe's nodes.

    Copies of a node add up, and one that pooling dropped gets zero. On a line graph, each end of
    an edge gets that edge's row.
    """
    if probe.predictor.run.settings.options["line_graph"]:
        graph = probe.field.inputs.graph
        nodes, slots = graph.edge_index[1], graph.edge_rows.unique(return_inverse=True)[1]
    else:
        rows = visit.graph.node_rows[: len(values)]
        slots = (rows > ADDED).nonzero().flatten()
        nodes = torch.searchsorted(probe.node_rows, rows[slots])
    totals = values.new_zeros(len(probe.node_rows), *values.shape[1:])
    return totals.index_add(0, nodes, values[slots])


def flow_back(node_rows: Tensor, edge_index: Tensor, edge_rows: Tensor, amounts: Tensor) -> Flow:
    """What these arcs hand back from their targets, less idle arcs and nodes that a model added."""
    to_rows, from_rows = node_rows[edge_index]
    shown = (amounts != 0) & (to_rows > ADDED) & (from_rows > ADDED)
    parts = (from_rows, to_rows, edge_rows, amounts.detach().float())
    return Flow(*(part[shown].cpu().numpy() for part in parts))


def on_arcs(probe: Probe, flow: Flow) -> Tensor:
    """A flow's amounts on the probe's arcs."""
    to_rows, edge_rows, amounts = (
        torch.tensor(part, device=probe.arcs.device)
        for part in (flow.to_rows, flow.edge_rows, flow.amounts)
    )
    known = torch.isin(edge_rows, probe.edge_rows)
    edges = torch.searchsorted(probe.edge_rows, edge_rows[known])
    is_reversed = to_rows[known] != probe.node_rows[probe.ends[0, edges]]
    totals = amounts.new_zeros(2 * len(probe.edge_rows))
    totals.index_add_(0, 2 * edges + is_reversed, amounts[known])
    return totals[probe.direction_of_arc]


class _Listener:
    def __init__(self) -> None:
        self.visits: list[Visit] = []

    def before_layer(
        self, _layer: Layer, arguments: tuple[Features, GraphTensors]
    ) -> tuple[Features, GraphTensors]:
        states, graph = arguments
        if graph.message_scale is None:
            return arguments
        return states, graph.scaled_by(graph.message_scale.clone(), graph.plain)

    def after_layer(
        self, layer: Layer, arguments: tuple[Features, GraphTensors], result: Tensor
    ) -> None:
        graph = arguments[1]
        if graph.message_scale is not None:
            number = 1 + sum(visit.role == layer.role for visit in self.visits)
            title = f"{layer.role} {number}"
            self.visits.append(Visit(title, layer.role, graph, graph.message_scale, result))

    def after_activation(self, module: nn.Module, arguments: Any, states: Tensor) -> None:
        if isinstance(module, Block):
            follows = arguments[1].message_scale is not None
        else:
            follows = bool(self.visits) and arguments[0] is self.visits[-1].states
        if follows:
            self.visits[-1].states = states
