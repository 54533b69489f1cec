"""A network for graphs whose nodes hold graphs (after SEAL-C: Li et al., 2019)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.graphs.record import Graph
from engine.models.architectures.gin import GIN, GINOptions
from engine.models.architectures.sage import SAGE, SAGEOptions
from engine.models.declaration import Architecture, Sizes
from engine.models.sparse import Features, take_rows, to_dense
from engine.models.tensors import GraphTensors
from engine.options import option

_DEGREES = 8


@dataclass(frozen=True)
class NestedOptions(SAGEOptions):
    inner_depth: int = option(3, "Inner layers", "Of the network inside a node.", low=1, high=32)
    inner_width: int = option(16, "Inner width", low=1, high=1024)


class Nested(nn.Module):
    """z_i = GIN(the graph inside node i), then GraphSAGE on [x_i ‖ z_i]. Both train together.

    z has shape (nodes, `inner_width`), and is 0 for a node that holds no graph. The paper has a
    GCN with attention pooling inside and a GCN outside, and also learns from unlabelled nodes.
    Inner nodes also get their degree, one-hot: with features all alike, GIN is slow to start.
    """

    def __init__(self, options: NestedOptions, sizes: Sizes) -> None:
        super().__init__()
        self.inner_width = width = options.inner_width
        inner_options = GINOptions(
            depth=options.inner_depth,
            width=width,
            dropout=0.0,
            normalisation="layer",
            head="all",
            readout=options.readout,
        )
        inner_sizes = Sizes(sizes.inner_features + _DEGREES, width, per_graph=True)
        self.inner = GIN.build(inner_options, inner_sizes)
        self.outer = SAGE.build(options, replace(sizes, features=sizes.features + width))

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        own = to_dense(features)
        embeddings = own.new_zeros(graph.node_count, self.inner_width)
        if graph.inner is not None:
            inner_features, inner_graph, holders = graph.derive(_graphs_held)
            if len(holders):
                embeddings = embeddings.index_copy(
                    0, holders, self.inner(inner_features, inner_graph)
                )
        return self.outer(torch.cat([own, embeddings], dim=1), graph)


def _graphs_held(graph: GraphTensors) -> tuple[Tensor, GraphTensors, Tensor]:
    """The graphs inside this part's nodes as one batch, and the node that holds each."""
    assert graph.inner is not None
    features, inner = graph.inner
    slot = graph.node_rows.new_full((inner.graph_count,), -1)
    slot[graph.node_rows] = torch.arange(graph.node_count, device=graph.device)
    held = (slot[inner.member] >= 0).nonzero().flatten()
    holders, member = slot[inner.member[held]].unique(return_inverse=True)
    batch = replace(inner.take(held), member=member, graph_count=len(holders))
    degrees = functional.one_hot(batch.arcs_in.counts.clamp(max=_DEGREES - 1), _DEGREES)
    return torch.cat([to_dense(take_rows(features, held)), degrees], dim=1), batch, holders


def _refusal(graph: Graph) -> str | None:
    if graph.inner is None or graph.inner.node_count == 0:
        return (
            "The nested network needs nodes that hold graphs of their own, and these hold none. "
            "Try the data set nested-motifs."
        )
    return None


NESTED = Architecture(
    name="nested",
    title="Nested GNN",
    rule=r"\begin{aligned} h_i^{(0)} &= \big[x_i \,\|\, \mathrm{GIN}(G_i)\big] \\"
    r" h_i' &= \sigma\big(W_1 \operatorname*{AGG}_{j \in N(i)} h_j + W_2 h_i + b\big)"
    r" \end{aligned}",
    when_to_use="When each node is a graph itself, such as a molecule in a network of reactions.",
    options=NestedOptions,
    build=Nested,
    reach=NestedOptions.reach,
    uses=frozenset({"edges", "direction", "inner graphs"}),
    tasks=frozenset({"node", "edge", "link", "cluster"}),
    presets={"*": {"derived_features": "none"}, "nested-motifs": {"depth": 1}},
    refusal=_refusal,
    trace_note="The trace leaves out the graphs inside the nodes. A node's first state is its "
    "features, then the embedding of its own graph.",
)
