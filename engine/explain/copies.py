"""Many variants of one receptive field, run through the network as one disjoint union."""

from __future__ import annotations

from dataclasses import replace

import torch
from torch import Tensor, nn

from engine.models.sparse import Features, Pattern, SparseMatrix
from engine.models.stack import Block, Stack
from engine.models.tensors import GraphTensors
from engine.training.edge_networks import FromEnds, edges_of
from engine.training.links import LinkNetwork
from engine.training.predictor import Predictor, ReceptiveField
from engine.training.unsupervised import EmbeddingNetwork

_PARTS_AT_ONCE = 30_000
_MOST_COPIES = 512
_GLOBAL_MODEL_SHARE = 8


class Copier:
    def __init__(self, predictor: Predictor, field: ReceptiveField) -> None:
        self._predictor, self._field, self._item = predictor, field, predictor.task.item
        self._network = network = predictor.shared_network
        stack = stack_of(network)
        self._stays_fast = stack is not None and all(
            isinstance(block, Block) and block.layer.scales_on_fast_path for block in stack.blocks
        )
        self._anchor = int(field.anchors[0])
        self._unions: dict[int, GraphTensors] = {}
        graph, features = field.inputs.graph, field.inputs.features
        values = features if isinstance(features, Tensor) else features.values
        size = graph.node_count + graph.arc_count + values.numel() // 16
        size *= _GLOBAL_MODEL_SHARE if predictor.reach is None else 1
        # A graph inside a node is found by the node's record row, which copies would share.
        alone = "inner graphs" in predictor.architecture.uses
        self.at_once = 1 if alone else max(1, min(_MOST_COPIES, _PARTS_AT_ONCE // size))
        self.can_replay = self._stays_fast and self.at_once > 1
        """Whether a scaled pass is small, and runs the same kernels whatever the scales are."""
        self.own_edge: int | None = None
        """The record row of the edge whose label is predicted."""
        if self._item == "edge" and not isinstance(network, LinkNetwork):
            joins = (graph.edge_index == field.anchors[:, None]).all(dim=0)
            self.own_edge = int(graph.edge_rows[joins].min())

    def own_network(self) -> nn.Module:
        """A copy to hook into, through which all later passes go. Most methods need none."""
        if self._network is self._predictor.shared_network:
            self._network = self._predictor.network()
        return self._network

    def union(self, count: int) -> GraphTensors:
        if count not in self._unions:
            self._unions = {count: self._tile(count)}
        return self._unions[count]

    def scaled(self, graph: GraphTensors, scale: Tensor) -> GraphTensors:
        return graph.scaled_by(scale, plain=not self._stays_fast)

    def read(self, features: Features, union: GraphTensors) -> Tensor:
        """The target's raw outputs in each copy."""
        outputs = (self.own_network() if union.plain else self._network)(features, union)
        if self._item == "graph":
            return outputs
        if self._item == "node":
            return outputs[self._anchor :: self._field.inputs.graph.node_count]
        copies = torch.arange(union.graph_count, device=union.device)
        if self.own_edge is not None:
            rows = self.own_edge + copies * self._field.graph.edge_count
            return outputs[torch.searchsorted(union.unscaled.derive(edges_of).rows, rows)]
        anchors = self._field.anchors[:, None] + copies * self._field.inputs.graph.node_count
        assert isinstance(self._network, LinkNetwork)
        return self._network.outputs(outputs, anchors)

    def _tile(self, count: int) -> GraphTensors:
        graph = self._field.inputs.graph
        copies = torch.arange(count, device=graph.device)

        def shifted(indices: Tensor, stride: int) -> Tensor:
            return (indices + stride * copies[:, None]).flatten()

        incidence, weights = graph.incidence, graph.hyperedge_weight
        if incidence is not None and weights is not None:
            members = shifted(incidence[0], graph.node_count)
            incidence = torch.stack([members, shifted(incidence[1], len(weights))])
            weights = weights.repeat(count)
        return replace(
            graph,
            node_rows=graph.node_rows.repeat(count),
            member=copies.repeat_interleave(graph.node_count),
            graph_count=count,
            outside_degree=graph.outside_degree.repeat(count),
            edge_index=torch.stack([shifted(ends, graph.node_count) for ends in graph.edge_index]),
            edge_rows=shifted(graph.edge_rows, self._field.graph.edge_count),
            edge_weight=graph.edge_weight.repeat(count),
            edge_type=graph.edge_type.repeat(count),
            edge_features=graph.edge_features.repeat(count, 1),
            incidence=incidence,
            hyperedge_weight=weights,
        )


def repeat_rows(features: Features, count: int) -> Features:
    """The features of `count` copies, one below another."""
    if count == 1:
        return features
    if isinstance(features, Tensor):
        return features.repeat(count, 1)
    return SparseMatrix(repeat_pattern(features.pattern, count), features.values.repeat(count))


def repeat_pattern(pattern: Pattern, count: int) -> Pattern:
    height, width = pattern.shape
    rows = pattern.rows + height * torch.arange(count, device=pattern.rows.device)[:, None]
    return Pattern((count * height, width), rows.flatten(), pattern.columns.repeat(count))


def stack_of(network: nn.Module) -> Stack | None:
    """The plain stack of layers under a task's head, if the model is one."""
    has_head = isinstance(network, LinkNetwork | FromEnds | EmbeddingNetwork)
    encoder = network.encoder if has_head else network
    return encoder if type(encoder) is Stack else None
