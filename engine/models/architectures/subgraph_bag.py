"""Equivariant subgraph aggregation network, ESAN (Bevilacqua et al., 2022)."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from engine.models.aggregation import read_out
from engine.models.architectures.gin import GINLayer, GINOptions
from engine.models.bags import Bag, Policy, bag_of
from engine.models.coding import CodedOptions, Decoder, finisher
from engine.models.declaration import Architecture, Sizes
from engine.models.dropout import drop, drop_features
from engine.models.sparse import Features, take_rows, to_dense
from engine.models.tensors import GraphTensors
from engine.options import option


@dataclass(frozen=True)
class BagOptions(CodedOptions):
    policy: Policy = option("marked-ego", "Subgraphs", "How a graph becomes a bag of copies.")
    radius: int = option(2, "Radius", "Of an ego-net, in hops.", low=1, high=8)
    sharing: Literal["ds", "dss"] = option(
        "ds", "Sharing", "With dss, the copies also hear from one another at each layer."
    )


class BagBlock(nn.Module):
    """DS: H_s' = ReLU(GIN₁(H_s, A_s)). DSS adds GIN₂(mean_s H_s, A) inside the ReLU."""

    def __init__(self, in_width: int, options: BagOptions) -> None:
        super().__init__()
        gin = GINOptions(
            width=options.width,
            aggregation=options.aggregation,
            normalisation=options.normalisation,
        )
        self.residual = options.residual and in_width == options.width
        self.in_copies = GINLayer(in_width, options.width, gin)
        self.shared = None
        if options.sharing == "dss":
            self.shared = GINLayer(in_width, options.width, gin)
            self.shared.role, self.in_copies.lag = "Shared layer", 1
        self.finish = finisher(options)

    def forward(self, states: Tensor, bag: Bag, graph: GraphTensors) -> Tensor:
        beside = states if self.residual else None
        if self.shared is not None:
            means = scatter(states, bag.originals, 0, graph.node_count, "mean")
            shared = self.shared(means, graph).index_select(0, bag.originals)
            beside = shared if beside is None else beside + shared
        return self.finish(self.in_copies(states, bag.graph), beside)


class SubgraphBag(nn.Module):
    """Blocks on (copied nodes, width) states, a readout of each copy, then a set network.

    The authors' code keeps the nodes outside an ego-net as isolated ones, and normalises DSS's two
    branches apart. Here those nodes are left out, and the branches' sum is normalised.
    """

    def __init__(self, options: BagOptions, sizes: Sizes) -> None:
        super().__init__()
        self.options = options
        first_width = sizes.features + (options.policy == "marked-ego")
        widths = [first_width] + [options.width] * (options.depth - 1)
        self.blocks = nn.ModuleList(BagBlock(width, options) for width in widths)
        self.of_copy = nn.Linear(options.read_width, options.width)
        self.decoder = Decoder(options.width, sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        options = self.options
        bag = graph.derive(bag_of(options.policy, options.radius, options.width))
        features = drop_features(features, options.input_dropout, self.training)
        states = to_dense(take_rows(features, bag.originals))
        if options.policy == "marked-ego":
            is_root = bag.originals == bag.graph.member
            states = torch.cat([states, is_root.unsqueeze(1).to(states.dtype)], dim=1)
        history: list[Tensor] = []
        for block in self.blocks:
            states = block(
                drop(states, options.dropout, self.training and bool(history)), bag, graph
            )
            history.append(states)
        copies = self.of_copy(read_out(options.read_from(history), bag.graph, "mean")).relu()
        return self.decoder(scatter(copies, bag.owners, 0, graph.graph_count, options.readout))


def _rule(options: BagOptions) -> str:
    shared = r" \\ &\quad + \mathrm{GIN}_2(\operatorname*{mean}_s H_s, A)"
    return (
        r"\begin{aligned} H_s' &= \sigma\big(\mathrm{GIN}_1(H_s, A_s)"
        + (shared if options.sharing == "dss" else "")
        + rf"\big) \\ h_G &= \operatorname*{{{options.readout}}}_s\ \phi(\overline{{H_s}})"
        + r" \end{aligned}"
    )


def _describe(options: BagOptions) -> str:
    ego = f"one copy round each node, of radius {options.radius}"
    copies = {
        "marked-ego": f"{ego}, with that node marked",
        "ego": ego,
        "node-deleted": "one copy for each node, without that node's edges",
        "edge-deleted": "one copy for each edge, without that edge",
    }
    return f"{options.sharing.upper()}-GNN, on {copies[options.policy]}."


SUBGRAPH_BAG = Architecture(
    name="subgraph-bag",
    title="Bag of subgraphs",
    rule=_rule(BagOptions()),
    variant_rule=_rule,
    describe=_describe,
    when_to_use="When graphs differ in ways that plain message passing cannot see, such as a ring "
    "of six against two triangles.",
    options=BagOptions,
    build=SubgraphBag,
    reach=lambda options: None,
    uses=frozenset({"edges", "direction"}),
    tasks=frozenset({"graph"}),
    presets={
        "*": {"depth": 3, "dropout": 0.0, "normalisation": "layer", "head": "all"},
        "mutag": {"normalisation": "batch", "epochs": 60, "patience": 25},
    },
)
