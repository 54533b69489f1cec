"""Differentiable pooling into soft clusters (Ying et al., 2018)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch_geometric.utils import coalesce, scatter

from engine.models.aggregation import Aggregation, Readout, read_out
from engine.models.architectures.sage import SAGELayer
from engine.models.coding import Decoder
from engine.models.declaration import Architecture, Sizes
from engine.models.grouping import Grouping
from engine.models.layer import Layer
from engine.models.memory import require_room
from engine.models.pooling import PoolingOptions, blocks_of, places
from engine.models.sparse import Features
from engine.models.stack import Block, normaliser
from engine.models.tensors import GraphTensors
from engine.options import option

_CHUNK = 16
_SHRINK = 4
_COARSE_READOUTS: dict[Readout, Callable[..., Tensor]] = {
    "sum": torch.sum,
    "mean": torch.mean,
    "max": torch.amax,
}


@dataclass(frozen=True)
class DiffPoolOptions(PoolingOptions):
    depth: int = option(2, "Layers", "In each network, at each level.", low=1, high=32)
    aggregation: Aggregation = option("mean", "Aggregation", "Before the first pooling.")
    readout: Readout = option("max", "Readout", "How each level becomes one vector.", rare=True)
    first_clusters: int = option(
        8, "Clusters", "Each further level has a quarter as many.", low=1, high=512
    )
    levels: int = option(1, "Pooling levels", low=1, high=4)
    link_weight: float = option(
        0.1, "Link loss", "Draws linked nodes into one cluster.", low=0, high=100, rare=True
    )
    entropy_weight: float = option(
        0.01, "Entropy loss", "Pushes each node into one cluster.", low=0, high=100, rare=True
    )


class CoarseNetwork(nn.Module):
    """GraphSAGE on (graphs, clusters, width) states, with means weighted by a dense adjacency."""

    def __init__(self, options: DiffPoolOptions, outputs: int | None = None) -> None:
        super().__init__()
        width, self.residual = options.width, options.residual
        hidden = options.depth - (outputs is not None)
        self.layers = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(hidden))
        self.norms = nn.ModuleList(normaliser(options.normalisation, width) for _ in range(hidden))
        self.last = None if outputs is None else nn.Linear(2 * width, outputs)

    def forward(self, states: Tensor, adjacency: Tensor) -> Tensor:
        averaging = adjacency / adjacency.sum(dim=2, keepdim=True).clamp(min=1)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            result = layer(torch.cat([averaging @ states, states], dim=2))
            result = result + states if self.residual else result
            states = norm(result.flatten(0, 1)).relu().view_as(result)
        if self.last is None:
            return states
        return self.last(torch.cat([averaging @ states, states], dim=2))


@dataclass(frozen=True, eq=False)
class _Level:
    """One pooling step of a batch, with the sums from which its two losses follow."""

    states: Tensor
    adjacency: Tensor
    overlap: Tensor
    """CᵀC."""
    entropy: Tensor

    def losses(self, squared_norm: Tensor, sizes: Tensor | int) -> tuple[Tensor, Tensor]:
        """‖A − CCᵀ‖ / n and the mean entropy. The first needs no n × n table, given ‖A‖²."""
        within = self.adjacency.diagonal(dim1=1, dim2=2).sum(dim=1)
        squared = squared_norm - 2 * within + self.overlap.square().sum(dim=(1, 2))
        return (squared.clamp(min=1e-8).sqrt() / sizes).mean(), self.entropy.mean()


class DiffPool(nn.Module):
    """Z = GNN₁(A, H), C = softmax GNN₂(A, H), H' = CᵀZ, A' = CᵀAC; the head reads every level.

    C has shape (nodes, clusters). The paper sets the clusters at a quarter of the largest graph's
    nodes, and holds A densely; here their number is an option, and the first level stays sparse.
    """

    def __init__(self, options: DiffPoolOptions, sizes: Sizes) -> None:
        super().__init__()
        self.options = options
        counts = [-(-options.first_clusters // _SHRINK**level) for level in range(options.levels)]

        def make_layer(in_width: int, width: int) -> Layer:
            return SAGELayer(in_width, width, options.aggregation)

        self.embedder = nn.ModuleList(blocks_of(make_layer, sizes.features, options))
        assigner = blocks_of(make_layer, sizes.features, options)[:-1]
        last = make_layer(options.width if assigner else sizes.features, counts[0])
        assigner.append(Block(last, finish=nn.Softmax(dim=1)))
        for block in assigner:
            block.layer.role = "Assignment layer"
        assigner[0].layer.begins_branch = True
        self.assigner = nn.ModuleList(assigner)
        self.coarse_embedders = nn.ModuleList(CoarseNetwork(options) for _ in counts)
        self.coarse_assigners = nn.ModuleList(CoarseNetwork(options, count) for count in counts[1:])
        self.decoder = Decoder((options.levels + 1) * options.width, sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self._pool(features, graph)[0]

    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor]:
        outputs, levels = self._pool(features, graph)
        sizes = torch.bincount(graph.member, minlength=graph.graph_count).clamp(min=1)
        losses = [levels[0].losses(_squared_norms(graph), sizes)]
        for finer, level in pairwise(levels):
            squared_norm = finer.adjacency.square().sum(dim=(1, 2))
            losses.append(level.losses(squared_norm, finer.adjacency.shape[1]))
        link, entropy = (torch.stack(part).sum() for part in zip(*losses, strict=True))
        return outputs, self.options.link_weight * link + self.options.entropy_weight * entropy

    def _pool(self, features: Features, graph: GraphTensors) -> tuple[Tensor, list[_Level]]:
        clusters, readout = self.options.first_clusters, self.options.readout
        require_room(
            (graph.node_count // _CHUNK + graph.graph_count)
            * (clusters + _CHUNK)
            * (self.options.width + 2 * clusters),
            f"Sharing {graph.node_count:,} nodes among {clusters:,} clusters",
            "Choose fewer clusters, or a smaller batch.",
        )
        states = _through(self.embedder, features, graph)
        levels = [_first_level(states, _through(self.assigner, features, graph), graph)]
        readouts = [read_out(states, graph, readout)]
        for index, embedder in enumerate(self.coarse_embedders):
            level = levels[-1]
            states = embedder(level.states, level.adjacency)
            readouts.append(_COARSE_READOUTS[readout](states, 1))
            if index < len(self.coarse_assigners):
                shares = self.coarse_assigners[index](level.states, level.adjacency).softmax(dim=2)
                levels.append(_next_level(states, shares, level.adjacency))
        return self.decoder(torch.cat(readouts, dim=1)), levels


def _through(blocks: nn.ModuleList, features: Features, graph: GraphTensors) -> Tensor:
    for block in blocks:
        features = block(features, graph)
    assert isinstance(features, Tensor)
    return features


def _first_level(states: Tensor, shares: Tensor, graph: GraphTensors) -> _Level:
    scale = graph.message_scale
    adjacency = graph.adjacency(torch.ones_like(graph.edge_weight) if scale is None else scale)
    products = _products_by_graph(shares, torch.cat([states, adjacency @ shares, shares], 1), graph)
    pooled, joined, overlap = products.split([states.shape[1], *[shares.shape[1]] * 2], dim=2)
    return _Level(pooled, joined, overlap, read_out(_entropies(shares), graph, "mean"))


def _next_level(states: Tensor, shares: Tensor, adjacency: Tensor) -> _Level:
    gather = shares.transpose(1, 2)
    entropy = _entropies(shares).mean(dim=1)
    return _Level(gather @ states, gather @ adjacency @ shares, gather @ shares, entropy)


def _entropies(shares: Tensor) -> Tensor:
    return -(shares * shares.clamp(min=1e-12).log()).sum(dim=-1)


def _products_by_graph(left: Tensor, right: Tensor, graph: GraphTensors) -> Tensor:
    """leftᵀ right over each graph's nodes. Each is padded to whole chunks, not to the largest."""
    members = Grouping.by(graph.member, graph.graph_count)
    chunks = (members.counts + _CHUNK - 1) // _CHUNK
    owners = torch.repeat_interleave(chunks)
    starts = (chunks.cumsum(0) - chunks) * _CHUNK
    slots = torch.empty_like(members.order)
    slots[members.order] = starts.repeat_interleave(members.counts) + places(members)
    left, right = (
        part.new_zeros(len(owners) * _CHUNK, part.shape[1])
        .index_copy(0, slots, part)
        .unflatten(0, (-1, _CHUNK))
        for part in (left, right)
    )
    return scatter(left.transpose(1, 2) @ right, owners, 0, graph.graph_count, "sum")


def _squared_norms(graph: GraphTensors) -> Tensor:
    """‖A‖² of each graph, where parallel edges add up."""
    ones = torch.ones_like(graph.edge_weight)
    pairs, counts = coalesce(graph.edge_index, ones, graph.node_count)
    return scatter(counts.square(), graph.member[pairs[1]], 0, graph.graph_count, "sum")


DIFFPOOL = Architecture(
    name="diffpool",
    title="DiffPool",
    rule=r"\begin{aligned} Z &= \mathrm{GNN}_1(A, H) \\"
    r" C &= \operatorname{softmax} \mathrm{GNN}_2(A, H) \\"
    r" H' &= C^\top Z,\ A' = C^\top A C \end{aligned}",
    when_to_use="To label whole graphs that are built of parts, by learning to merge nodes into "
    "clusters.",
    options=DiffPoolOptions,
    build=DiffPool,
    reach=lambda options: None,
    uses=frozenset({"edges", "direction"}),
    tasks=frozenset({"graph"}),
    presets={"proteins": {"epochs": 40, "patience": 15}},
    trace_note="The last assignment layer's output is the node's share in each cluster. Only "
    "clusters go on from there, so the trace ends.",
)
