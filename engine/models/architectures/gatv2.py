"""GATv2 (Brody, Alon and Yahav, 2022)."""

from functools import partial

from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATv2Conv

from engine.models.architectures.gat import GAT
from engine.models.attention import (
    ELU,
    AttentionLayer,
    AttentionOptions,
    attend,
    score_heads,
)
from engine.models.declaration import Architecture, Sizes
from engine.models.quantities import Quantity
from engine.models.sparse import Features, project
from engine.models.stack import Stack
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias, linear


class GATv2Layer(AttentionLayer):
    """h_i' = Σ_j α_ij W₁ h_j + b, with α_i = softmax_j aᵀ LeakyReLU(W₁ h_j + W₂ h_i) for each head.

    In GAT every node ranks its neighbours in one shared order. Here the order can depend on i,
    at the price of a vector for each arc and head. W₁ and W₂ are separate and have biases, where
    the paper's experiments tie them.
    """

    scales_on_fast_path = True

    def __init__(
        self, in_width: int, width: int, is_output: bool, options: AttentionOptions
    ) -> None:
        super().__init__(width, is_output, options)
        self.conv = GATv2Conv(
            in_width, width, self.heads, concat=not is_output, add_self_loops=False
        )

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.looped.edge_index)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        conv, looped = self.conv, graph.unscaled.looped
        values, queries = project(states, conv.lin_l), project(states, conv.lin_r)
        scores = self._scores(values, queries, looped.pattern.columns, looped.pattern.rows)
        heads = attend(graph, looped, scores, self.split(values), self.dropout)
        return self.merge(heads) + conv.bias

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self._scores(
            self.conv.lin_l(states), self.conv.lin_r(states), *graph.looped.edge_index
        )

    def spell_out(self, node: Receiver) -> Quantity:
        heads = node.gather(
            lambda sender: linear(self.conv.lin_l, sender.state, "1").named("v_j", "sender’s value")
        )
        return self.spell_merge(heads) + bias(self.conv.bias)

    def _scores(self, values: Tensor, queries: Tensor, source: Tensor, target: Tensor) -> Tensor:
        pairs = values.index_select(0, source).add_(queries.index_select(0, target))
        return score_heads(functional.leaky_relu_(pairs, self.conv.negative_slope), self.conv.att)


def _build(options: AttentionOptions, sizes: Sizes) -> nn.Module:
    return Stack(partial(GATv2Layer, options=options), options, sizes, activation=ELU)


GATV2 = Architecture(
    name="gatv2",
    title="GATv2",
    rule=r"\begin{aligned} h_i' &= \sigma\Big(\sum_{j \in N(i) \cup \{i\}} \alpha_{ij} W_1 h_j"
    r" + b\Big) \\ \alpha_{ij} &\propto e^{a^\top \mathrm{LeakyReLU}(W_1 h_j + W_2 h_i)}"
    r" \end{aligned}",
    when_to_use="When which neighbour matters depends on the node that asks, which GAT cannot "
    "express.",
    options=AttentionOptions,
    build=_build,
    reach=AttentionOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets=GAT.presets,
)
