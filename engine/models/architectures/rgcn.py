"""Relational graph convolutional network (Schlichtkrull et al., 2018)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from engine.models.aggregation import Aggregation
from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer, Relay
from engine.models.memory import require_room
from engine.models.quantities import Quantity, mapped
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import ADDED, GraphTensors
from engine.models.update import Receiver, Sender, linear
from engine.options import option

# A layer's matrices, in order: the master node's, then a forward and an inverse one for untyped
# edges, and the same two for each type.
_MASTER, _FIRST_TYPE = 0, 3


@dataclass(frozen=True)
class RGCNOptions(StackOptions):
    aggregation: Aggregation = option(
        "mean", "Aggregation", "A mean is taken within each relation, and those means are added."
    )
    inverse: bool = option(
        True, "Inverse relations", "Messages also travel against a directed edge."
    )
    bases: int = option(
        0,
        "Basis matrices",
        "Relations share this many, which helps when they are many. With 0, each has its own.",
        low=0,
        high=256,
    )

    def reach(self) -> int | None:
        return None if self.inverse else super().reach()


@dataclass(frozen=True, eq=False)
class _Relations:
    """The relations that occur in a graph. Only their matrices are applied."""

    present: Tensor
    slots: Tensor
    """For each arc, its sender's row in a table of shape (nodes × present relations, width)."""
    shares: Tensor
    """For each arc, 1 / the number of arcs of its relation into its target."""

    @classmethod
    def of(cls, graph: GraphTensors) -> _Relations:
        source, target = graph.edge_index
        present, relation = graph.edge_type.unique(return_inverse=True)
        _, group, counts = torch.unique(
            target * len(present) + relation, return_inverse=True, return_counts=True
        )
        return cls(present, source * len(present) + relation, 1 / counts[group])


class RGCNLayer(Layer):
    """h_i' = W₀ h_i + b + Σ_r Σ_{j ∈ N_r(i)} W_r h_j / |N_r(i)|, with W_r = Σ_b c_rb V_b if asked.

    An undirected edge is its own inverse. Edges of no known type make up one more relation.
    """

    def __init__(self, in_width: int, width: int, types: int, options: RGCNOptions) -> None:
        super().__init__(width)
        self.aggregation, self.inverse = options.aggregation, options.inverse
        relations = _FIRST_TYPE + 2 * types
        count = options.bases or relations
        require_room(
            count * in_width * width,
            f"A matrix of {in_width:,} by {width:,} for each of {count:,} relations",
            "Let the relations share a few basis matrices.",
        )
        bound = in_width**-0.5
        self.matrices = nn.Parameter(torch.empty(count, in_width, width).uniform_(-bound, bound))
        self.mixtures = (
            nn.Parameter(torch.randn(relations, count) * count**-0.5) if options.bases else None
        )
        self.own = nn.Linear(in_width, width)
        self.relay = Relay("sum" if options.aggregation == "mean" else options.aggregation)

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        return graph.derive(_with_inverses if self.inverse and graph.directed else _by_relation)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        relations = graph.derive(_Relations.of)
        contents = self._by_sender(states, relations).index_select(0, relations.slots)
        shares = relations.shares if self.aggregation == "mean" else None
        return self.relay(contents, graph.edge_index, graph.node_count, shares) + self.own(states)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation not in ("sum", "mean") or graph.arc_count == 0:
            return super().fast_forward(states, graph)
        matrix = graph.derive(_averaging if self.aggregation == "mean" else _summing)
        sent = self._by_sender(states, graph.derive(_Relations.of))
        return matrix @ sent + project(states, self.own)

    def spell_out(self, node: Receiver) -> Quantity:
        def carry(sender: Sender) -> Quantity:
            relation = node.graph.edge_type[sender.arc]
            if self.mixtures is None:
                return mapped("W_r", self.matrices[relation].t(), sender.state)
            matrix = torch.tensordot(self.mixtures[relation], self.matrices, dims=1)
            return mapped("W_r", matrix.t(), sender.state)

        weight = "1 ÷ the number of messages of this relation" if self.aggregation == "mean" else ""
        return node.gather(carry, weight) + linear(self.own, node.state, "0")

    def _by_sender(self, states: Features, relations: _Relations) -> Tensor:
        """W_r h_j for every node and every relation present."""
        nodes, present = states.shape[0], relations.present
        require_room(
            max(nodes, states.shape[1]) * len(present) * self.width,
            f"A message from each of {nodes:,} nodes for each of {len(present):,} relations",
            "Lower the width, or train on smaller batches.",
        )
        if self.mixtures is None:
            matrices = self.matrices.index_select(0, present)
        else:
            matrices = torch.tensordot(self.mixtures[present], self.matrices, dims=1)
        return (states @ matrices.transpose(0, 1).flatten(1)).view(-1, self.width)


def _by_relation(graph: GraphTensors) -> GraphTensors:
    """With each arc's type replaced by the position of its matrix."""
    typed = _FIRST_TYPE + 2 * graph.edge_type
    return replace(graph, edge_type=torch.where(graph.edge_rows == ADDED, _MASTER, typed))


def _with_inverses(graph: GraphTensors) -> GraphTensors:
    given = (graph.edge_rows != ADDED).nonzero().flatten()
    everything = torch.arange(graph.arc_count, device=graph.device)
    doubled = _by_relation(graph).take_arcs(torch.cat([everything, given]))
    is_inverse = torch.arange(doubled.arc_count, device=graph.device) >= graph.arc_count
    return replace(
        doubled,
        edge_index=torch.where(is_inverse, doubled.edge_index.flip(0), doubled.edge_index),
        edge_type=doubled.edge_type + is_inverse,
    )


def _averaging(graph: GraphTensors) -> SparseMatrix:
    return _gathering(graph, graph.derive(_Relations.of).shares)


def _summing(graph: GraphTensors) -> SparseMatrix:
    return _gathering(graph, torch.ones_like(graph.edge_weight))


def _gathering(graph: GraphTensors, values: Tensor) -> SparseMatrix:
    relations = graph.derive(_Relations.of)
    shape = (graph.node_count, graph.node_count * len(relations.present))
    return SparseMatrix.from_entries(graph.edge_index[1], relations.slots, values, shape)


def _build(options: RGCNOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
        return RGCNLayer(in_width, width, sizes.relations, options)

    return Stack(make_layer, options, sizes)


def _rule(options: RGCNOptions) -> str:
    gathered = {
        "mean": r"\sum_r \sum_{j \in N_r(i)} \frac{W_r h_j}{|N_r(i)|}",
        "sum": r"\sum_r \sum_{j \in N_r(i)} W_r h_j",
    }.get(options.aggregation, r"\operatorname*{AGG}_{r,\ j \in N_r(i)} W_r h_j")
    bases = r" \\ W_r &= \textstyle\sum_b c_{rb} V_b" if options.bases else ""
    update = rf"h_i' &= \sigma\Big(W_0 h_i + b + {gathered}\Big)"
    return rf"\begin{{aligned}} {update}{bases} \end{{aligned}}"


RGCN = Architecture(
    name="rgcn",
    title="R-GCN",
    rule=_rule(RGCNOptions()),
    variant_rule=_rule,
    when_to_use="When edges come in several types that mean different things, as in a knowledge "
    "graph.",
    options=RGCNOptions,
    build=_build,
    reach=RGCNOptions.reach,
    local_reach=StackOptions.reach,
    uses=frozenset({"edges", "direction", "edge types"}),
    presets={
        "graph": {"depth": 3, "dropout": 0.0, "aggregation": "sum"},
        "mutag": {"epochs": 80, "patience": 25},
    },
)
