"""The attention weights of a forward pass, beside what a model without attention would use."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import torch
from scipy import special
from torch import Tensor

from engine.graphs.arrays import Bools, Floats, Ints
from engine.models.attention import AttentionLayer
from engine.models.tensors import ADDED, GraphTensors
from engine.tracing.recorder import record
from engine.tracing.traffic import traffic_of
from engine.training.predictor import Predictor, ReceptiveField


@dataclass(frozen=True, eq=False)
class Attention:
    """One layer, with an entry for each arc. A master node's row is `ADDED`; it only sends."""

    sources: Ints
    targets: Ints
    edge_rows: Ints
    scores: Floats
    """Shape (arcs, heads), before the softmax."""
    weights: Floats
    """Shape (arcs, heads). Each head's weights into one node sum to 1."""
    fixed: Floats
    """GCN's coefficient for the same arc; 0 where a GCN sends no message."""

    @property
    def heads(self) -> int:
        return int(self.weights.shape[1])

    @cached_property
    def uniform(self) -> Floats:
        """What each arc would get if its target weighed all its senders alike."""
        return 1 / np.bincount(self.targets)[self.targets]

    def of_head(self, head: int | None) -> Floats:
        """None stands for the mean of the heads."""
        return self.weights.mean(axis=1) if head is None else self.weights[:, head]

    def take(self, arcs: Ints | Bools) -> Attention:
        return Attention(*(getattr(self, part.name)[arcs] for part in fields(self)))

    def into(self, rows: Ints | int) -> Attention:
        return self.take(np.isin(self.targets, rows))

    def evenness(self) -> Floats:
        """Shape (nodes with several senders, heads): entropy as a share of the most it can be."""
        senders = np.bincount(self.targets)
        entropy = np.zeros((len(senders), self.heads))
        np.add.at(entropy, self.targets, special.entr(self.weights.astype(np.float64)))
        return entropy[senders > 1] / np.log(senders[senders > 1, None])


def attends(predictor: Predictor) -> bool:
    return any(isinstance(part, AttentionLayer) for part in predictor.shared_network.modules())


def attention_layers(predictor: Predictor, field: ReceptiveField) -> tuple[Attention, ...]:
    """Each layer's arcs that bear on the field's anchors, with the whole graph's weights."""
    needed, layers = field.inputs.graph.node_rows[field.anchors].cpu().numpy(), []
    for call in reversed(record(predictor.network(), field.inputs)):
        if not isinstance(call.layer, AttentionLayer):
            continue
        (exchange,) = call.exchanges
        traffic = traffic_of(call, exchange)
        layer = Attention(
            traffic.source_rows,
            traffic.target_rows,
            traffic.edge_rows,
            call.layer.scores(call.states, call.graph).cpu().numpy(),
            traffic.coefficients,
            _gcn_coefficients(field.inputs.graph, exchange.edge_index).cpu().numpy(),
        ).into(needed)
        layers.append(layer)
        needed = np.union1d(needed, layer.sources[layer.sources != ADDED])
    return tuple(reversed(layers))


def rollout(layers: tuple[Attention, ...], row: int, node_count: int) -> tuple[Attention, ...]:
    """For each layer, the share of one node's attention that passes along each arc.

    It is the product of the heads' mean weights, summed over all paths from that arc to the node
    (Abnar and Zuidema, 2020). Skip connections carry no weight, and are not counted.
    """
    share, flows = np.eye(1, node_count, row)[0], []
    for layer in reversed(layers):
        heard = layer.take(share[layer.targets] > 0)
        flow = heard.of_head(None) * share[heard.targets]
        flows.append(replace(heard, weights=flow[:, None]))
        real = heard.sources != ADDED
        share = np.bincount(heard.sources[real], flow[real], node_count)
    return tuple(reversed(flows))


def _gcn_coefficients(graph: GraphTensors, edge_index: Tensor) -> Tensor:
    """`edge_index` lists the graph's own arcs, then any that the layer added."""
    source, target = edge_index[:, graph.arc_count :]
    own_share = 1 / graph.looped.degree[source.clamp(max=graph.node_count - 1)]
    added = torch.where(source == target, own_share, 0)
    return torch.cat([graph.looped.normalised_weight[: graph.arc_count], added])
