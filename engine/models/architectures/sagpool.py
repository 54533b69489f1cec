"""Self-attention graph pooling, in its hierarchical form (Lee, Lee and Kang, 2019)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.models.aggregation import read_out
from engine.models.architectures.gcn import GCNLayer
from engine.models.coding import Decoder
from engine.models.declaration import Architecture, Sizes
from engine.models.pooling import PoolingOptions, Selection, blocks_of, ranked
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import option

_TIE = 1e-5


@dataclass(frozen=True)
class SAGPoolOptions(PoolingOptions):
    kept_share: float = option(0.5, "Share kept", "Of the nodes, at each layer.", low=0.01, high=1)


class TopShare(Selection):
    """The top ⌈share · n⌉ nodes of each graph, and any that tie with the last of them.

    Symmetric nodes tie. To choose among them would let node order, or the rounding that comes with
    a graph's place in a batch, change its prediction.
    """

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, scores: Tensor, graph: GraphTensors) -> Tensor:
        order, members = ranked(scores, graph)
        # In floating point 0.7 · 10 is a little over 7, which must not round up.
        wanted = (self.share * members.counts.double() - 1e-9).ceil().long()
        last = (members.offsets[:-1] + wanted - 1)[graph.member]
        threshold = scores[order[last]]
        return (scores >= threshold - _TIE * (1 + threshold.abs())).nonzero().flatten()


class SAGPool(nn.Module):
    """At each level: H = ReLU(GCN(H)), z = GCN(H) of width 1, and H' = H[top] ⊙ tanh z[top].

    The next level works on the subgraph that those nodes induce. Every level's max ‖ mean readout,
    of shape (graphs, 2 · width), is added up for the head, which has one hidden layer and not two.
    """

    def __init__(self, options: SAGPoolOptions, sizes: Sizes) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(blocks_of(GCNLayer, sizes.features, options))
        scorers = [GCNLayer(options.width, 1) for _ in self.blocks]
        for scorer in scorers:
            scorer.role = "Score"
        self.scorers = nn.ModuleList(scorers)
        self.selection = TopShare(options.kept_share)
        self.decoder = Decoder(2 * options.width, sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        readouts = []
        for block, scorer in zip(self.blocks, self.scorers, strict=True):
            states = block(features, graph)
            scores = scorer(states, graph)
            kept = self.selection(scores.flatten(), graph)
            features = pooled = (states * scores.tanh()).index_select(0, kept)
            graph = graph.take(kept)
            readouts.append(
                torch.cat([read_out(pooled, graph, "max"), read_out(pooled, graph, "mean")], dim=1)
            )
        return self.decoder(torch.stack(readouts).sum(dim=0))


SAGPOOL = Architecture(
    name="sagpool",
    title="SAGPool",
    rule=r"\begin{aligned} H &\leftarrow \sigma(\mathrm{GCN}(H, A)),\ z = \mathrm{GCN}(H, A) \\"
    r" T &= \text{the top } \lceil \rho n \rceil \text{ nodes by } z \\"
    r" H' &= H_T \odot \tanh z_T,\ A' = A_{TT} \end{aligned}",
    when_to_use="To label whole graphs while learning which nodes can be dropped.",
    options=SAGPoolOptions,
    build=SAGPool,
    reach=lambda options: None,
    uses=frozenset({"edges", "direction", "edge weights"}),
    tasks=frozenset({"graph"}),
    presets={"proteins": {"normalisation": "batch", "epochs": 25, "patience": 10}},
)
