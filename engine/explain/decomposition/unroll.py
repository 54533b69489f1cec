"""Rewrites a trained network, on one input, as stages.

Batch norm is folded into the map before it. Attention weights, a maximum's winners and the
lengths that normalisation divides by are held constant.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm

from engine.explain.copies import stack_of
from engine.explain.decomposition.stages import Channel, Stage, Unrolled, Wires
from engine.explain.probe import Probe
from engine.models.architectures.gin import GINLayer
from engine.models.architectures.mlp import DenseLayer
from engine.models.architectures.sage import SAGELayer
from engine.models.sparse import SparseMatrix
from engine.models.stack import Block, Stack
from engine.tracing.recorder import LayerCall, record
from engine.training.edge_networks import FromEnds
from engine.training.links import LinkNetwork
from engine.training.predictor import Predictor
from engine.training.unsupervised import EmbeddingNetwork

_MODELS = ("gcn", "gat", "sage", "gin", "gae", "mlp")

Terms = tuple[list[Channel], Tensor]
"""A stage's channels and its bias."""


def refusal(predictor: Predictor) -> str | None:
    options, instead = predictor.run.settings.options, "Try integrated gradients."
    if predictor.architecture.name not in _MODELS:
        return (
            "There are rules for passing relevance back through GCN, GAT, GraphSAGE, GIN and MLP "
            f"layers, but not through {predictor.architecture.title}. {instead}"
        )
    if options["line_graph"]:
        return f"Relevance cannot be passed back through the line graph. {instead}"
    if options.get("master_node"):
        return f"Relevance cannot be passed back through a master node. {instead}"
    if (aggregation := options.get("aggregation", "sum")) not in ("sum", "mean"):
        return f"Relevance can be passed back through a sum or a mean, not {aggregation}. {instead}"
    return None


def unroll(probe: Probe) -> Unrolled:
    stack = stack_of(probe.network)
    assert stack is not None
    return _Unroller(probe).run(stack)


class _Unroller:
    def __init__(self, probe: Probe) -> None:
        self._probe, self._layer = probe, 0
        shape = (len(probe.node_rows), probe.field.inputs.features.shape[1])
        entries = (probe.entry_nodes, probe.entry_features, probe.entry_values.double())
        self._stages = [Stage.of_input(SparseMatrix.from_entries(*entries, shape))]
        self._zero = probe.intact.new_zeros((), dtype=torch.float64)

    def run(self, stack: Stack) -> Unrolled:
        probe, history = self._probe, []
        for block, call in zip(stack.blocks, record(stack, probe.field.inputs), strict=True):
            assert isinstance(block, Block)
            self._layer += 1
            history.append(self._block(block, call, self._stages[-1]))
        self._layer += 1
        read = history if stack.options.head == "all" else history[-1:]
        if stack.per_graph:
            read = [self._read_out(stage, stack.options.readout) for stage in read]
        if stack.head is not None:
            self._add(self._linear(read, stack.head))
        network, last, anchors = probe.network, self._stages[-1], probe.field.anchors
        if isinstance(network, LinkNetwork):
            self._link(network, last)
        elif isinstance(network, FromEnds):
            self._edge(network, last)
        elif isinstance(network, EmbeddingNetwork):
            length = last.dense[anchors].norm().clamp(min=1e-12)
            self._add(self._linear([self._pick(last, anchors, 1 / length)], network.head))
        elif not stack.per_graph:
            return Unrolled(self._stages, anchors, len(history))
        rows = torch.arange(len(self._stages[-1].total), device=anchors.device)
        return Unrolled(self._stages, rows, len(history))

    def _block(self, block: Block, call: LayerCall, states: Stage) -> Stage:
        channels, bias = self._layer_terms(call, states)
        if block.shortcut is not None:
            is_map = isinstance(block.shortcut, nn.Linear)
            weight = _weight(block.shortcut) if is_map else _identity(states)
            channels.append(Channel(states, weight, _own(states)))
        if isinstance(block.finish, nn.Sequential):
            return self._finish((channels, bias), *block.finish)
        return self._add((channels, bias))

    def _layer_terms(self, call: LayerCall, states: Stage) -> Terms:
        layer = call.layer
        if isinstance(layer, DenseLayer):
            return self._linear([states], layer.linear)
        (exchange,), conv = call.exchanges, layer.get_submodule("conv")
        factors = exchange.coefficients.double()
        wires = Wires(exchange.edge_index, factors, call.edge_rows_of(exchange))
        if isinstance(layer, SAGELayer):
            own = Channel(states, _weight(conv.lin_r), _own(states))
            return [Channel(states, _weight(conv.lin_l), wires), own], _bias(conv.lin_l)
        if isinstance(layer, GINLayer):
            first, norm, activation, second = layer.conv.nn
            both = (wires, _own(states, 1 + layer.conv.eps))
            terms = [Channel(states, _weight(first), one) for one in both], _bias(first)
            return self._linear([self._finish(terms, norm, activation)], second)
        weight, heads = _weight(conv.lin), factors.shape[1]
        if weight.shape[1] == layer.width:
            by_output = factors.repeat_interleave(layer.width // heads, dim=1)
            return [Channel(states, weight, replace(wires, factors=by_output))], _bias(conv)
        averaged = zip(
            weight.chunk(heads, dim=1), (factors / heads).chunk(heads, dim=1), strict=True
        )
        channels = [Channel(states, own, replace(wires, factors=share)) for own, share in averaged]
        return channels, _bias(conv)

    def _finish(self, terms: Terms, norm: nn.Module, activation: nn.Module) -> Stage:
        channels, bias = terms
        if isinstance(norm, BatchNorm):
            inner = norm.module
            gain = inner.weight.double() / (inner.running_var.double() + inner.eps).sqrt()
            channels = [replace(channel, weight=channel.weight * gain) for channel in channels]
            bias = (bias - inner.running_mean) * gain + inner.bias
        elif isinstance(norm, nn.LayerNorm):
            raw = self._add(terms)
            spread = (raw.dense.var(dim=1, correction=0, keepdim=True) + norm.eps).sqrt()
            centring = (_identity(raw) - 1 / raw.dense.shape[1]) * norm.weight
            channels, bias = [Channel(raw, centring, _own(raw, 1 / spread))], _bias(norm)
        return self._add((channels, bias), activation)

    def _read_out(self, states: Stage, readout: str) -> Stage:
        values = states.dense
        factors = torch.ones_like(values) if readout != "max" else values == values.amax(dim=0)
        factors = factors if readout == "sum" else factors.double() / factors.sum(dim=0)
        nodes = torch.arange(len(values), device=values.device)
        wires = Wires.between(nodes, torch.zeros_like(nodes), factors)
        return self._add(([Channel(states, _identity(states), wires)], self._zero), rows=1)

    def _link(self, network: LinkNetwork, nodes: Stage) -> None:
        product = self._product(nodes, self._probe.field.anchors[:, None])
        weight = nodes.dense.new_tensor([0.0, 1.0]).expand(network.width, 2)
        self._add(([Channel(product, weight, _own(product))], network.bias * weight[0]))

    def _edge(self, network: FromEnds, nodes: Stage) -> None:
        graph = self._probe.field.inputs.graph
        arcs = graph.edge_rows == self._probe.copier.own_edge
        pairs = graph.edge_index[:, arcs]
        read = [self._pick(nodes, ends) for ends in pairs] + [self._product(nodes, pairs)]
        first, activation, second = network.head
        channels, bias = self._linear(read, first)
        # The edge's own features are no node's, so they count among the biases.
        bias = (
            bias + graph.edge_features[arcs].double() @ _weight(first)[3 * nodes.dense.shape[1] :]
        )
        self._add(self._linear([self._add((channels, bias), activation)], second))

    def _product(self, nodes: Stage, pairs: Tensor) -> Stage:
        """Each factor of a product gets half of its relevance."""
        rows = torch.arange(pairs.shape[1], device=pairs.device)
        wires = Wires.between(
            pairs.flatten(), rows.repeat(2), nodes.dense[pairs.flip(0).flatten()] / 2
        )
        return self._add(([Channel(nodes, _identity(nodes), wires)], self._zero), rows=len(rows))

    def _pick(self, nodes: Stage, rows: Tensor, factor: Tensor | float = 1.0) -> Stage:
        wires = Wires.between(rows, torch.arange(len(rows), device=rows.device), factor)
        return self._add(([Channel(nodes, _identity(nodes), wires)], self._zero), rows=len(rows))

    def _linear(self, side_by_side: list[Stage], linear: nn.Module) -> Terms:
        ends = accumulate(stage.values.shape[1] for stage in side_by_side)
        channels = [
            Channel(stage, _weight(linear)[end - stage.values.shape[1] : end], _own(stage))
            for stage, end in zip(side_by_side, ends, strict=True)
        ]
        return channels, _bias(linear)

    def _add(
        self, terms: Terms, activation: Callable[[Tensor], Tensor] = torch.positive, rows: int = 0
    ) -> Stage:
        rows = rows or terms[0][0].source.values.shape[0]
        self._stages.append(Stage.summing(*terms, rows, self._layer, activation))
        return self._stages[-1]


def _own(stage: Stage, factor: Tensor | float = 1.0) -> Wires:
    rows = torch.arange(stage.values.shape[0], device=stage.total.device)
    return Wires.between(rows, rows, factor)


def _identity(stage: Stage) -> Tensor:
    return torch.diag(stage.total.new_ones(stage.values.shape[1]))


def _weight(linear: nn.Module | Tensor) -> Tensor:
    assert isinstance(linear, nn.Module)
    return linear.get_parameter("weight").double().t()


def _bias(module: nn.Module | Tensor) -> Tensor:
    assert isinstance(module, nn.Module)
    return module.get_parameter("bias").double()
