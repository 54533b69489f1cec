"""Weave modules, with a state for each near pair of nodes (Kearnes et al., 2016)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from engine.models.aggregation import read_out
from engine.models.coding import CodedOptions, Decoder, Encoder, finisher
from engine.models.declaration import Architecture, Sizes
from engine.models.dropout import drop
from engine.models.edge_features import EDGE_INPUTS, flagged_features
from engine.models.layer import Layer, Relay
from engine.models.memory import require_room_on_arcs
from engine.models.quantities import Given, Quantity, applied, joined, mapped
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, Sender, bias, linear, through
from engine.options import option


@dataclass(frozen=True)
class WeaveOptions(CodedOptions):
    depth: int = option(
        2, "Modules", "Two carry news from one node of a pair to the other.", low=1, high=32
    )
    distant_pairs: bool = option(False, "Pairs two edges apart", "They get a state too.")

    def reach(self) -> int | None:
        return (self.depth + 1) // 2 * (2 if self.distant_pairs else 1)


class PairsToNodes(Layer):
    """a_i' = W [f₂(a_i) ‖ AGG_j f₃(p_ij)] + b. The graph's `edge_features` hold the pair states."""

    # A module updates pairs and nodes side by side, so a pair knows its ends one module late.
    lag = 1

    def __init__(self, options: WeaveOptions) -> None:
        super().__init__(width := options.width)
        self.own = nn.Linear(width, width)
        self.pair = nn.Linear(width, width)
        self.relay = Relay(options.aggregation)
        self.join = nn.Linear(2 * width, width)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        contents = self.pair(graph.edge_features).relu()
        aggregate = self.relay(contents, graph.edge_index, graph.node_count)
        return self.join(torch.cat([self.own(states).relu(), aggregate], dim=1))


class NodesToPairs(nn.Module):
    """p_ij' = W [f₅(p_ij) ‖ f₆(a_i ‖ a_j) + f₆(a_j ‖ a_i)] + b, which keeps p_ij = p_ji."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.as_first = nn.Linear(width, width)
        self.as_second = nn.Linear(width, width, bias=False)
        self.join = nn.Linear(2 * width, width)

    def forward(self, pairs: Tensor, nodes: Tensor, graph: GraphTensors) -> Tensor:
        first, second = self.as_first(nodes), self.as_second(nodes)
        forwards, backwards = (
            (first.index_select(0, one) + second.index_select(0, other)).relu()
            for one, other in (graph.edge_index, graph.edge_index.flip(0))
        )
        return self.join(torch.cat([self.own(pairs).relu(), forwards + backwards], dim=1))


class WeaveModule(nn.Module):
    """Updates (nodes, width) and (pairs, width) states, both from the old values."""

    def __init__(self, options: WeaveOptions) -> None:
        super().__init__()
        self.options = options
        self.node_update, self.node_finish = PairsToNodes(options), finisher(options)
        self.pair_update, self.pair_finish = NodesToPairs(options.width), finisher(options)

    def new_nodes(self, nodes: Tensor, pairs: Tensor, graph: GraphTensors) -> Tensor:
        dropped = drop(nodes, self.options.dropout, self.training)
        result = self.node_update(dropped, replace(graph, edge_features=pairs))
        return self.node_finish(result, nodes if self.options.residual else None)

    def new_pairs(self, nodes: Tensor, pairs: Tensor, graph: GraphTensors) -> Tensor:
        result = self.pair_update(pairs, nodes, graph)
        return self.pair_finish(result, pairs if self.options.residual else None)

    def spell_out(self, node: Receiver) -> Quantity:
        to_nodes, to_pairs = self.node_update, self.pair_update
        both_ends = torch.cat([to_pairs.as_first.weight, to_pairs.as_second.weight], dim=1)

        def from_ends(*ends: Quantity) -> Quantity:
            shift = bias(to_pairs.as_first.bias, "b_6")
            return applied("ReLU", mapped("W_6", both_ends, joined(*ends)) + shift)

        def carry(sender: Sender) -> Quantity:
            pair = Given.of("p_ij", "pair state", node.graph.edge_features[sender.arc])
            if node.passes(to_pairs):
                kept = applied("ReLU", linear(to_pairs.own, pair, "5")).named(
                    "k_ij", "from the pair"
                )
                ends = from_ends(node.state, sender.state) + from_ends(sender.state, node.state)
                result = linear(
                    to_pairs.join, joined(kept, ends.named("n_ij", "from its ends")), "4"
                )
                result = result + pair if self.options.residual else result
                node.note(through(self.pair_finish, result).named("p′_ij", "new pair state"))
            return applied("ReLU", linear(to_nodes.pair, pair, "3")).named("m_ij", "message")

        own = applied("ReLU", linear(to_nodes.own, node.state, "2")).named("o_i", "from the node")
        return linear(to_nodes.join, joined(own, node.gather(carry).named("a_i", "aggregate")), "1")


class Weave(nn.Module):
    """Each f is a linear map and a ReLU. The readout is a plain one, not the paper's histogram."""

    def __init__(self, options: WeaveOptions, sizes: Sizes) -> None:
        super().__init__()
        self.options, self.per_graph, self.edge_width = options, sizes.per_graph, options.width
        self.node_encoder = Encoder(sizes.features, options)
        self.pair_encoder = nn.Linear(sizes.edge_features + 1, options.width)
        self.weaves = nn.ModuleList(WeaveModule(options) for _ in range(options.depth))
        self.decoder = Decoder(options.read_width, sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self._weave(features, graph, last_pairs=False)[0]

    def forward_with_edges(self, features: Features, graph: GraphTensors) -> tuple[Tensor, Tensor]:
        outputs, pairs = self._weave(features, graph, last_pairs=True)
        return outputs, pairs[: graph.arc_count]

    def _weave(
        self, features: Features, graph: GraphTensors, last_pairs: bool
    ) -> tuple[Tensor, Tensor]:
        if self.options.distant_pairs:
            graph = graph.derive(with_distant_pairs)
        require_room_on_arcs(graph.arc_count, 2 * self.edge_width)
        nodes = self.node_encoder(features)
        pairs, history = self.pair_encoder(graph.derive(flagged_features)).relu(), []
        for index in range(self.options.depth):
            module = self.weaves[index]
            assert isinstance(module, WeaveModule)
            history.append(module.new_nodes(nodes, pairs, graph))
            if last_pairs or index < self.options.depth - 1:
                pairs = module.new_pairs(nodes, pairs, graph)
            nodes = history[-1]
        vectors = self.options.read_from(history)
        if self.per_graph:
            vectors = read_out(vectors, graph, self.options.readout)
        return self.decoder(vectors), pairs


def with_distant_pairs(graph: GraphTensors) -> GraphTensors:
    """With an arc between nodes two arcs apart. Its scale is the mean of its paths' products."""
    source, target = graph.edge_index
    require_room_on_arcs(int(graph.arcs_in.counts[source].sum()), _NUMBERS_FOR_A_PATH)
    first, second = graph.arcs_in.of(source)
    size = graph.node_count
    keys = source[first] * size + target[second]
    is_new = (source[first] != target[second]) & ~torch.isin(keys, source * size + target)
    keys, pair_of_path = keys[is_new].unique(return_inverse=True)
    grown = graph.with_arcs(torch.stack([keys // size, keys % size]))
    if (scale := graph.message_scale) is None:
        return grown
    products = scale[first[is_new]] * scale[second[is_new]]
    means = scatter(products, pair_of_path, 0, len(keys), "mean")
    return replace(grown, message_scale=torch.cat([scale, means]))


_NUMBERS_FOR_A_PATH = 12

WEAVE = Architecture(
    name="weave",
    title="Weave",
    rule=r"\begin{aligned} a_i' &= f_1\big(f_2(a_i),\ \operatorname*{AGG}_j f_3(p_{ij})\big) \\"
    r" p_{ij}' &= f_4\big(f_5(p_{ij}),\\ &\qquad f_6(a_i, a_j) + f_6(a_j, a_i)\big) \end{aligned}",
    when_to_use="On molecules and other small graphs, where pairs of nodes deserve a state even "
    "when no edge joins them.",
    options=WeaveOptions,
    build=Weave,
    reach=WeaveOptions.reach,
    uses=EDGE_INPUTS,
    presets={
        "graph": {"depth": 2, "dropout": 0.0, "distant_pairs": True},
        "mutag": {"epochs": 80, "patience": 25},
    },
    trace_note="Each message comes from the state of a pair, which may be two edges apart.",
)
