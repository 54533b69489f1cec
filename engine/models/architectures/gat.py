"""Graph attention network (Veličković et al., 2018)."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv
from torch_geometric.utils import softmax

from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer, sum_at_targets
from engine.models.sparse import Features, drop, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.options import Value, option


@dataclass(frozen=True)
class AttentionOptions(StackOptions):
    width: int = option(8, "Width of a head", low=1, high=512)
    heads: int = option(4, "Heads", "Hidden heads stand side by side.", low=1, high=16)
    output_heads: int = option(1, "Output heads", "These are averaged.", low=1, high=16, rare=True)
    attention_dropout: float = option(
        0.0,
        "Attention dropout",
        "On the weights and on what they weigh.",
        low=0,
        high=0.95,
        rare=True,
    )


class GATLayer(Layer):
    """h_i' = Σ_j α_ij W h_j + b, with α_i = softmax_j LeakyReLU(aᵀ[W h_i ‖ W h_j]) for each head.

    Training takes the fast path, which also drops out W h, as the authors' code does.
    """

    has_attention = True

    def __init__(
        self, in_width: int, width: int, is_output: bool, options: AttentionOptions
    ) -> None:
        heads = options.output_heads if is_output else options.heads
        super().__init__(width if is_output else width * heads)
        self.conv = GATConv(
            in_width,
            width,
            heads,
            concat=not is_output,
            dropout=options.attention_dropout,
            add_self_loops=False,
        )

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.looped.edge_index)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        conv, graph = self.conv, graph.looped
        source, target = graph.edge_index
        values = project(states, conv.lin).view(-1, conv.heads, conv.out_channels)
        as_source = (values * conv.att_src).sum(dim=-1).index_select(0, source)
        as_target = (values * conv.att_dst).sum(dim=-1).index_select(0, target)
        scores = functional.leaky_relu(as_source + as_target, conv.negative_slope)
        weights = drop(
            softmax(scores, target, num_nodes=graph.node_count), conv.dropout, self.training
        )
        values = drop(values, conv.dropout, self.training)
        heads = sum_at_targets(weights.unsqueeze(-1) * values.index_select(0, source), graph)
        return self._merge(heads) + conv.bias

    def update_terms(self, state: Tensor, aggregate: Tensor) -> dict[str, Tensor]:
        if self.conv.concat or self.conv.heads == 1:
            return {"bias": self.conv.bias}
        return {"mean of the heads": self._merge(aggregate), "bias": self.conv.bias}

    def _merge(self, heads: Tensor) -> Tensor:
        return heads.flatten(-2) if self.conv.concat else heads.mean(dim=-2)


def _build(options: AttentionOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, is_output: bool) -> Layer:
        return GATLayer(in_width, width, is_output, options)

    return Stack(make_layer, options, sizes, activation=nn.ELU)


PAPER: dict[str, Value] = {
    "width": 8,
    "heads": 8,
    "dropout": 0.6,
    "input_dropout": 0.6,
    "attention_dropout": 0.6,
    "learning_rate": 0.005,
    "weight_decay": 5e-4,
    "epochs": 1000,
    "patience": 100,
}

GAT = Architecture(
    name="gat",
    title="GAT",
    rule=r"h_i' = \sigma\Big(\sum_{j \in N(i) \cup \{i\}} \alpha_{ij} W h_j + b\Big),\;"
    r"\alpha_{ij} \propto e^{\mathrm{LeakyReLU}(a^\top [W h_i \| W h_j])}",
    when_to_use="When some neighbours should count for more, and you want to see which.",
    options=AttentionOptions,
    build=_build,
    reach=AttentionOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets={"graph": {"depth": 3, "dropout": 0.0}, "cora": PAPER, "citeseer": PAPER},
)
