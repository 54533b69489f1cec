"""Graph convolutional network (Kipf and Welling, 2017)."""

from dataclasses import dataclass, replace

from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from engine.models.aggregation import Aggregation, aggregation_symbol
from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.presets import Preset, usual_presets
from engine.models.quantities import Quantity
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias, linear
from engine.options import option


@dataclass(frozen=True)
class GCNOptions(StackOptions):
    aggregation: Aggregation = option(
        "sum", "Aggregation", "Of the scaled messages. The paper's is the sum.", rare=True
    )


class GCNLayer(Layer):
    """H' = Ŝ H W + b, where Ŝ = D^-½ (A + I) D^-½. The paper has no bias.

    The normalisation is ours rather than PyG's, so that a cut graph keeps its rim's degrees.
    """

    def __init__(self, in_width: int, width: int, aggregation: Aggregation = "sum") -> None:
        super().__init__(width)
        self.aggregation = aggregation
        self.scales_on_fast_path = aggregation == "sum"
        self.conv = GCNConv(in_width, width, normalize=False, aggr=aggregation)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.looped.edge_index, graph.looped.normalised_weight)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation != "sum":
            return super().fast_forward(states, graph)
        matrix = graph.message_matrix(_normalised, looped=True)
        return (matrix @ project(states, self.conv.lin)).add_(self.conv.bias)

    def at(self, rows: Tensor, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation != "sum":
            return super().at(rows, states, graph)
        matrix = graph.rows_of(graph.message_matrix(_normalised, looped=True), rows)
        if isinstance(states, Tensor):
            return self.conv.lin(matrix @ states).add_(self.conv.bias)
        return (matrix @ project(states, self.conv.lin)).add_(self.conv.bias)

    def spell_out(self, node: Receiver) -> Quantity:
        gathered = node.gather(
            lambda sender: linear(self.conv.lin, sender.state),
            weight="edge weight ÷ √(the two ends’ degrees, self-loops included)",
        )
        return gathered + bias(self.conv.bias)


def _normalised(looped: GraphTensors) -> SparseMatrix:
    return replace(looped.adjacency(looped.normalised_weight), is_symmetric=looped.is_two_way)


def _build(options: GCNOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
        return GCNLayer(in_width, width, options.aggregation)

    return Stack(make_layer, options, sizes)


def _rule(options: GCNOptions) -> str:
    return (
        rf"h_i' = \sigma\Big({aggregation_symbol(options.aggregation)}"
        r"_{j \in N(i) \cup \{i\}} \frac{W h_j}{\sqrt{\tilde d_i \tilde d_j}} + b\Big)"
    )


_PAPER: Preset = {
    "width": 16,
    "dropout": 0.5,
    "input_dropout": 0.5,
    "learning_rate": 0.01,
    "weight_decay": 5e-4,
    "decay": "first-layer",
    "epochs": 200,
    "patience": 10,
}
_WIDER: Preset = {**_PAPER, "width": 64, "weight_decay": 1e-3, "epochs": 300, "patience": 50}

GCN = Architecture(
    name="gcn",
    title="GCN",
    rule=_rule(GCNOptions()),
    variant_rule=lambda options: None if options.aggregation == "sum" else _rule(options),
    when_to_use="The first model to try when linked nodes tend to be alike.",
    options=GCNOptions,
    build=_build,
    reach=GCNOptions.reach,
    uses=frozenset({"edges", "direction", "edge weights"}),
    presets=usual_presets(_WIDER) | {"cora": _PAPER, "pubmed": _PAPER},
)
