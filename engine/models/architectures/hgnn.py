"""Hypergraph neural network (Feng et al., 2019)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer, Relay
from engine.models.quantities import Quantity
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import LayerOptions, Stack
from engine.models.tensors import FIRST_HYPEREDGE, GraphTensors
from engine.models.update import Receiver, Sender, bias, linear
from engine.options import Value


@dataclass(frozen=True, eq=False)
class _Steps:
    """D_e⁻¹ Bᵀ D_v^-½ as a factor on each arc, then D_v^-½ B Ω on each arc of the way back."""

    inwards: Tensor
    back_index: Tensor
    back: Tensor

    @classmethod
    def of(cls, wiring: GraphTensors) -> _Steps:
        member, hyperedge = wiring.edge_index
        entries, rows = wiring.edge_weight.abs(), wiring.node_rows
        weighted = entries
        if wiring.hyperedge_weight is not None:
            own_slots = len(rows) - len(wiring.hyperedge_weight)
            weights = functional.pad(wiring.hyperedge_weight.abs(), (own_slots, 0), value=1)
            weighted = entries * weights[hyperedge]
        if wiring.directed or wiring.incidence is not None:
            back_index = wiring.edge_index.flip(0)
            node_degree = torch.zeros_like(wiring.degree).index_add(0, member, weighted)
        else:
            # B is symmetric here. Reading it along the arcs keeps a cut graph exact.
            back_index, node_degree = wiring.edge_index, wiring.degree
        scale = torch.where(node_degree > 0, node_degree, torch.inf).rsqrt()
        size = torch.where(wiring.degree > 0, wiring.degree, torch.inf)
        inwards = entries * scale[member] / size[hyperedge]
        return cls(inwards, back_index, weighted * scale[back_index[1]])


class HGNNLayer(Layer):
    """H' = D_v^-½ B Ω D_e⁻¹ Bᵀ D_v^-½ H W + b, for an incidence B of shape (nodes, hyperedges).

    Beside the graph's own hyperedges, each node forms one with the neighbours that send to it, in
    which they count by their edges' weights. PyG's `HypergraphConv` is not symmetric like this.
    """

    step_names = ("nodes to hyperedges", "hyperedges to nodes")

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(width)
        self.linear = nn.Linear(in_width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(width))
        self.relay = Relay("sum")
        nn.init.xavier_uniform_(self.linear.weight)

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        return graph.derive(_memberships)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        steps, slots = graph.derive(_Steps.of), graph.node_count
        sent = self.linear(states).index_select(0, graph.edge_index[0])
        held = self.relay(sent, graph.edge_index, slots, steps.inwards)
        sent_back = held.index_select(0, steps.back_index[0])
        return self.relay(sent_back, steps.back_index, slots, steps.back)[: len(states)] + self.bias

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        inwards, back = graph.derive(_matrices)
        node_count = states.shape[0]
        sent = functional.pad(
            project(states, self.linear), (0, 0, 0, graph.node_count - node_count)
        )
        return (back @ (inwards @ sent))[:node_count] + self.bias

    def spell_out(self, node: Receiver) -> Quantity:
        def held_by(hyperedge: Sender) -> Quantity:
            members = node.gather(
                lambda member: linear(self.linear, member.state),
                weight="1 ÷ (the hyperedge’s size · √(the member’s degree))",
                at=hyperedge,
            )
            return members.named("y_e", "a hyperedge, from its members")

        weight = "the hyperedge’s weight ÷ √(the node’s degree)"
        return node.gather(held_by, weight, round_index=1, letter="e") + bias(self.bias)


def _memberships(graph: GraphTensors) -> GraphTensors:
    """An arc from each node to each of its hyperedges.

    A node's slot also stands for the hyperedge round it. The graph's own hyperedges follow.
    """
    if graph.incidence is None or graph.hyperedge_weight is None:
        return graph.looped
    members, hyperedges = graph.incidence
    source, target = graph.edge_index
    # A node with no edge forms a hyperedge alone only if it would otherwise be in none.
    needs_loop = torch.ones_like(graph.node_rows, dtype=torch.bool).index_fill_(0, members, False)
    needs_loop[target] = True
    needs_loop[source[source == target]] = False
    count = len(graph.hyperedge_weight)
    rows = FIRST_HYPEREDGE - torch.arange(count, device=graph.device)
    grown = replace(
        graph,
        node_rows=torch.cat([graph.node_rows, rows]),
        member=functional.pad(graph.member, (0, count)),
        outside_degree=functional.pad(graph.outside_degree, (0, count)),
    )
    loops = needs_loop.nonzero().t().expand(2, -1)
    joins = torch.stack([members, graph.node_count + hyperedges])
    return grown.with_arcs(torch.cat([loops, joins], dim=1))


def _matrices(wiring: GraphTensors) -> tuple[SparseMatrix, SparseMatrix]:
    steps = wiring.derive(_Steps.of)
    back = replace(wiring, edge_index=steps.back_index)
    return wiring.adjacency(steps.inwards), back.adjacency(steps.back)


def _build(options: LayerOptions, sizes: Sizes) -> nn.Module:
    return Stack(lambda in_width, width, _: HGNNLayer(in_width, width), options, sizes)


_CITATIONS: dict[str, Value] = {"width": 64, "dropout": 0.5, "input_dropout": 0.5}

HGNN = Architecture(
    name="hgnn",
    title="HGNN",
    rule=r"\begin{aligned} y_e &= \frac{1}{|e|} \sum_{j \in e} \frac{W h_j}{\sqrt{d_j}} \\"
    r" h_i' &= \sigma\Big(\sum_{e \ni i} \frac{\omega_e y_e}{\sqrt{d_i}} + b\Big) \end{aligned}",
    when_to_use="When things meet in groups rather than pairs. On an ordinary graph, each node "
    "with its neighbours is a group.",
    options=LayerOptions,
    build=_build,
    reach=lambda options: None,
    local_reach=lambda options: 2 * options.depth,
    uses=frozenset({"edges", "direction", "edge weights", "hyperedges"}),
    presets={
        "graph": {"dropout": 0.0},
        "cora": _CITATIONS,
        "citeseer": _CITATIONS,
        "pubmed": _CITATIONS,
    },
    trace_note="Where the graph has edges, each node also stands for the hyperedge that it forms "
    "with its neighbours.",
)
