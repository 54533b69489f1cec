"""Graph convolutional network (Kipf and Welling, 2017)."""

from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.options import Value


class GCNLayer(Layer):
    """H' = Ŝ H W + b, where Ŝ = D^-½ (A + I) D^-½. The paper has no bias.

    The normalisation is ours rather than PyG's, so that a cut graph keeps its rim's degrees.
    """

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(width)
        self.conv = GCNConv(in_width, width, normalize=False)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.looped.edge_index, graph.looped.normalised_weight)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        return graph.derive(gcn_matrix) @ project(states, self.conv.lin) + self.conv.bias

    def update_terms(self, state: Tensor, aggregate: Tensor) -> dict[str, Tensor]:
        return {"bias": self.conv.bias}


def gcn_matrix(graph: GraphTensors) -> SparseMatrix:
    return graph.looped.adjacency(graph.looped.normalised_weight)


def _build(options: StackOptions, sizes: Sizes) -> nn.Module:
    return Stack(lambda in_width, width, _: GCNLayer(in_width, width), options, sizes)


_PAPER: dict[str, Value] = {
    "width": 16,
    "dropout": 0.5,
    "input_dropout": 0.5,
    "learning_rate": 0.01,
    "weight_decay": 5e-4,
    "decay": "first-layer",
    "epochs": 200,
    "patience": 10,
}

GCN = Architecture(
    name="gcn",
    title="GCN",
    rule=r"h_i' = \sigma\Big(\sum_{j \in N(i) \cup \{i\}}"
    r"\frac{W h_j}{\sqrt{\tilde d_i \tilde d_j}} + b\Big)",
    when_to_use="The first model to try when linked nodes tend to be alike.",
    options=StackOptions,
    build=_build,
    reach=StackOptions.reach,
    uses=frozenset({"edges", "direction", "edge weights"}),
    presets={
        "graph": {"depth": 3, "dropout": 0.0},
        "cora": _PAPER,
        "citeseer": _PAPER,
        "pubmed": _PAPER,
    },
)
