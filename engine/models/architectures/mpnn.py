"""Message-passing neural network with an edge network (Gilmer et al., 2017)."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn
from torch_geometric.nn.aggr import Set2Set

from engine.models.aggregation import read_out
from engine.models.coding import CodedOptions, Decoder, Encoder
from engine.models.declaration import Architecture, Sizes
from engine.models.dropout import drop
from engine.models.edge_features import EDGE_INPUTS, flagged_features
from engine.models.layer import Finish, Layer, Relay
from engine.models.memory import require_room_on_arcs
from engine.models.quantities import Given, Quantity, applied, as_array, mapped
from engine.models.sparse import Features, append_zero_rows
from engine.models.stack import StackOptions, normaliser
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, Sender, bias, linear
from engine.options import option


@dataclass(frozen=True)
class MPNNOptions(CodedOptions, StackOptions):
    depth: int = option(2, "Steps", "All steps share their weights.", low=1, high=32)
    bases: int = option(
        3, "Basis matrices", "Each edge's matrix is a mixture of these.", low=1, high=32, rare=True
    )
    set2set_steps: int = option(
        0,
        "Set2Set steps",
        "Read a graph out by attention, as the paper does. With 0, the plain readout is used.",
        low=0,
        high=12,
        rare=True,
    )


class EdgeConditionedLayer(Layer):
    """h_i' = GRU(AGG_j Θ(e_ij) h_j, h_i), with Θ(e) = Σ_k tanh(a_k·e + b_k) W_k.

    Θ is the paper's MLP from edge features to a (width, width) matrix, with `bases` hidden units.
    No arc's matrix is ever formed: each W_k h_j is worked out once for a node, and arcs mix those.
    """

    def __init__(self, edge_features: int, options: MPNNOptions) -> None:
        super().__init__(options.width)
        self.mixture = nn.Linear(edge_features + 1, options.bases)
        self.bases = nn.Linear(options.width, options.bases * options.width, bias=False)
        self.relay = Relay(options.aggregation)
        self.gru = nn.GRUCell(options.width, options.width)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        require_room_on_arcs(max(graph.arc_count, graph.node_count), self.bases.out_features)
        shares = self.mixture(graph.derive(flagged_features)).tanh()
        by_basis = self.bases(states).unflatten(1, (-1, self.width))
        contents = (shares.unsqueeze(2) * by_basis.index_select(0, graph.edge_index[0])).sum(dim=1)
        return self.gru(self.relay(contents, graph.edge_index, graph.node_count), states)

    def spell_out(self, node: Receiver) -> Quantity:
        bases = as_array(self.bases.weight.unflatten(0, (-1, self.width)))

        def carry(sender: Sender) -> Quantity:
            edge = Given.of(
                "e_ij", "edge features", node.graph.derive(flagged_features)[sender.arc]
            )
            shares = applied("tanh", linear(self.mixture, edge, "t"))
            node.note(shares.named("t_ij", "the edge’s blend of matrices, Θ"))
            return mapped("Θ_ij", np.tensordot(shares.value, bases, axes=1), sender.state)

        news, own, gru = node.gather(carry).named("a_i", "aggregate"), node.state, self.gru
        for_news, for_own = gru.weight_ih.chunk(3), gru.weight_hh.chunk(3)
        biases = gru.bias_ih.chunk(3), gru.bias_hh.chunk(3)

        def gate(index: int, mark: str, title: str) -> Quantity:
            both = mapped(f"W_{mark}", for_news[index], news) + mapped(
                f"U_{mark}", for_own[index], own
            )
            both += bias(biases[0][index] + biases[1][index], f"b_{mark}")
            return applied("sigmoid", both).named(f"{mark}_i", title)

        reset, keep = gate(0, "q", "GRU’s reset gate"), gate(1, "k", "share of the old state kept")
        held = mapped("U", for_own[2], own) + bias(biases[1][2], "b_U")
        heard = mapped("W", for_news[2], news) + bias(biases[0][2]) + reset * held
        candidate = applied("tanh", heard).named("n_i", "candidate")
        return candidate + keep * (own - candidate)


class MPNN(nn.Module):
    """Encodes the features, applies one layer `depth` times, and decodes.

    The paper pads the features with zeros, where this one maps them to the width.
    """

    def __init__(self, options: MPNNOptions, sizes: Sizes) -> None:
        super().__init__()
        self.options = options
        self.per_graph = sizes.per_graph
        self.encoder = Encoder(sizes.features, options)
        self.layer = EdgeConditionedLayer(sizes.edge_features, options)
        # States are spread differently at each step, so steps cannot share a norm's statistics.
        self.finishes = nn.ModuleList(
            Finish(normaliser(options.normalisation, options.width)) for _ in range(options.depth)
        )
        attends = sizes.per_graph and options.set2set_steps > 0
        self.set2set = Set2Set(options.read_width, options.set2set_steps) if attends else None
        self.decoder = Decoder(options.read_width * (2 if attends else 1), sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        states = self._node_states(features, graph)
        if self.set2set is not None:
            states = self.set2set(states, graph.member, dim_size=graph.graph_count)
        elif self.per_graph:
            states = read_out(states, graph, self.options.readout)
        return self.decoder(states)

    def _node_states(self, features: Features, graph: GraphTensors) -> Tensor:
        options, node_count = self.options, graph.node_count
        if options.master_node:
            features, graph = append_zero_rows(features, graph.graph_count), graph.with_master
        states, history = self.encoder(features), []
        for finish in self.finishes:
            result = self.layer(drop(states, options.dropout, self.training), graph)
            states = finish(result, states if options.residual else None)
            history.append(states)
        return options.read_from(history)[:node_count]


MPNN_ARCHITECTURE = Architecture(
    name="mpnn",
    title="MPNN",
    rule=r"\begin{aligned} m_i &= \operatorname*{AGG}_{j \in N(i)} \Theta(e_{ij})\, h_j \\"
    r" h_i' &= \mathrm{GRU}(m_i, h_i) \end{aligned}",
    when_to_use="When the kind of edge changes what a neighbour means, as bonds do in a molecule.",
    options=MPNNOptions,
    build=MPNN,
    reach=MPNNOptions.reach,
    uses=EDGE_INPUTS,
    presets={
        "graph": {"depth": 3, "dropout": 0.0},
        "esol": {"width": 48, "epochs": 85, "patience": 30},
    },
)
