"""Graph attention network (Veličković et al., 2018)."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv

from engine.models.attention import (
    ELU,
    AttentionLayer,
    AttentionOptions,
    attend,
    rows_at,
    score_heads,
)
from engine.models.declaration import Architecture, Sizes
from engine.models.presets import Preset, usual_presets
from engine.models.quantities import Quantity
from engine.models.sparse import Features, project
from engine.models.stack import Stack
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias, linear


class GATLayer(AttentionLayer):
    """h_i' = Σ_j α_ij W h_j + b, with α_i = softmax_j LeakyReLU(aᵀ[W h_i ‖ W h_j]) for each head.

    Training takes the fast path, which also drops out W h, as the authors' code does.
    """

    scales_on_fast_path = True

    def __init__(
        self, in_width: int, width: int, is_output: bool, options: AttentionOptions
    ) -> None:
        super().__init__(width, is_output, options)
        self.conv = GATConv(in_width, width, self.heads, concat=not is_output, add_self_loops=False)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.looped.edge_index)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        conv, looped = self.conv, graph.unscaled.looped
        values = project(states, conv.lin)
        scores = self._scores(values, looped.pattern.columns, looped.pattern.rows)
        heads = attend(graph, looped, scores, self.split(values), self.dropout)
        return self.merge(heads) + conv.bias

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self._scores(self.conv.lin(states), *graph.looped.edge_index)

    def spell_out(self, node: Receiver) -> Quantity:
        heads = node.gather(lambda sender: linear(self.conv.lin, sender.state))
        return self.spell_merge(heads) + bias(self.conv.bias)

    def _scores(self, values: Tensor, source: Tensor, target: Tensor) -> Tensor:
        both = score_heads(values, torch.cat([self.conv.att_src, self.conv.att_dst]))
        sending, receiving = both.chunk(2, dim=1)
        summed = rows_at(sending, source) + rows_at(receiving, target)
        return functional.leaky_relu(summed, self.conv.negative_slope)


def _build(options: AttentionOptions, sizes: Sizes) -> nn.Module:
    return Stack(partial(GATLayer, options=options), options, sizes, activation=ELU)


_PAPER: Preset = {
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
_QUICKER: Preset = {
    **_PAPER,
    "learning_rate": 0.01,
    "weight_decay": 1e-3,
    "epochs": 400,
    "keep_best": "score",
}

GAT = Architecture(
    name="gat",
    title="GAT",
    rule=r"\begin{aligned} h_i' &= \sigma\Big(\sum_{j \in N(i) \cup \{i\}} \alpha_{ij} W h_j"
    r" + b\Big) \\ \alpha_{ij} &\propto e^{\mathrm{LeakyReLU}(a^\top [W h_i \| W h_j])}"
    r" \end{aligned}",
    when_to_use="When some neighbours should count for more, and you want to see which.",
    options=AttentionOptions,
    build=_build,
    reach=AttentionOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets=usual_presets(_QUICKER, counts_neighbours=False) | {"cora": _PAPER},
)
