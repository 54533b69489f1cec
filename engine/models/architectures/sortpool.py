"""Deep graph convolutional network with sort pooling, DGCNN (Zhang et al., 2018)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.models.declaration import Architecture, Sizes
from engine.models.grouping import Grouping
from engine.models.layer import Layer, Relay
from engine.models.memory import require_room
from engine.models.pooling import PoolingOptions, Selection, blocks_of, places, ranked
from engine.models.quantities import Quantity
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import Block
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias, linear
from engine.options import option

_FIRST_CHANNELS, _SECOND_CHANNELS, _KERNEL, _DENSE_WIDTH = 16, 32, 5, 128


@dataclass(frozen=True)
class SortPoolOptions(PoolingOptions):
    kept_nodes: int = option(
        30, "Nodes kept", "Smaller graphs are padded with zeros.", low=1, high=2000
    )


class AveragingLayer(Layer):
    """H' = D̃⁻¹ Ã H W + b, where Ã = A + I."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(width)
        self.linear = nn.Linear(in_width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(width))
        self.relay = Relay("sum")
        nn.init.xavier_uniform_(self.linear.weight)

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        return graph.looped

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        sent = self.linear(states).index_select(0, graph.edge_index[0])
        return self.relay(sent, graph.edge_index, graph.node_count, _shares(graph)) + self.bias

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        return graph.derive(_averaging) @ project(states, self.linear) + self.bias

    def spell_out(self, node: Receiver) -> Quantity:
        gathered = node.gather(
            lambda sender: linear(self.linear, sender.state),
            weight="edge weight ÷ the receiver’s degree, self-loop included",
        )
        return gathered + bias(self.bias)


class FirstFew(Selection):
    """The `count` highest nodes of each graph, highest first."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def forward(self, scores: Tensor, graph: GraphTensors) -> Tensor:
        order, members = ranked(scores, graph)
        return order[places(members) < self.count]


class SortPool(nn.Module):
    """tanh layers, the last of width 1; then a 1-D CNN on a (kept nodes, all widths) table.

    Rows are sorted by that last number. The paper breaks its ties by the earlier numbers; here
    they fall by node order, which matters only if the tied nodes differ in those. The second
    convolution is padded, so that any number of nodes can be kept.
    """

    def __init__(self, options: SortPoolOptions, sizes: Sizes) -> None:
        super().__init__()
        last = Block(AveragingLayer(options.width, 1), finish=nn.Tanh())
        last.layer.role = "Sorting layer"
        blocks = blocks_of(AveragingLayer, sizes.features, options, nn.Tanh)
        self.blocks = nn.ModuleList([*blocks, last])
        self.selection = FirstFew(options.kept_nodes)
        # The paper's first convolution steps a whole row at a time, so it is a linear map.
        self.of_row = nn.Linear(options.depth * options.width + 1, _FIRST_CHANNELS)
        self.reader = nn.Sequential(
            nn.ReLU(),
            nn.MaxPool1d(2, ceil_mode=True),
            nn.Conv1d(_FIRST_CHANNELS, _SECOND_CHANNELS, _KERNEL, padding=_KERNEL // 2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(_SECOND_CHANNELS * ((options.kept_nodes + 1) // 2), _DENSE_WIDTH),
            nn.ReLU(),
            nn.Dropout(options.dropout),
            nn.Linear(_DENSE_WIDTH, sizes.outputs),
        )

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        history = []
        for block in self.blocks:
            features = block(features, graph)
            history.append(features)
        kept = self.selection(history[-1].flatten(), graph)
        table = self._table(torch.cat(history, dim=1).index_select(0, kept), kept, graph)
        return self.reader(self.of_row(table).transpose(1, 2))

    def _table(self, rows: Tensor, kept: Tensor, graph: GraphTensors) -> Tensor:
        count, member = self.selection.count, graph.member[kept]
        require_room(
            graph.graph_count * count * rows.shape[1],
            f"A table of {count:,} nodes for each of {graph.graph_count:,} graphs",
            "Keep fewer nodes, or lower the width.",
        )
        slots = member * count + places(Grouping.by(member, graph.graph_count))
        table = rows.new_zeros(graph.graph_count * count, rows.shape[1])
        return table.index_copy(0, slots, rows).unflatten(0, (-1, count))


def _shares(looped: GraphTensors) -> Tensor:
    degree = torch.where(looped.degree > 0, looped.degree, torch.inf)
    return looped.edge_weight / degree[looped.edge_index[1]]


def _averaging(looped: GraphTensors) -> SparseMatrix:
    return looped.adjacency(_shares(looped))


SORTPOOL = Architecture(
    name="sortpool",
    title="SortPool",
    rule=r"\begin{aligned} H' &= \tanh(\tilde D^{-1} \tilde A H W + b) \\"
    r" y &= \mathrm{CNN}\big(\operatorname{top}_k [H^{(1)} \| \cdots \| H^{(L)}]\big)"
    r" \end{aligned}",
    when_to_use="To label whole graphs by their most telling nodes, read in a learned order.",
    options=SortPoolOptions,
    build=SortPool,
    reach=lambda options: None,
    uses=frozenset({"edges", "direction", "edge weights"}),
    tasks=frozenset({"graph"}),
    presets={
        "*": {"dropout": 0.5, "learning_rate": 0.002},
        "proteins": {"epochs": 40, "patience": 15},
    },
)
