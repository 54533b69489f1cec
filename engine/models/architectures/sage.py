"""GraphSAGE (Hamilton, Ying and Leskovec, 2017)."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch_geometric.nn import SAGEConv

from engine.models.aggregation import LINEAR, Aggregation, aggregation_symbol, linear_aggregator
from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.presets import WORD_COUNTS, usual_presets
from engine.models.quantities import Quantity, mapped
from engine.models.sparse import Features, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias, linear
from engine.options import option


@dataclass(frozen=True)
class SAGEOptions(StackOptions):
    aggregation: Aggregation = option("mean", "Aggregation", "How a node combines its messages.")


class SAGELayer(Layer):
    """h_i' = W₁ AGG{h_j : j ∈ N(i)} + b + W₂ h_i. The paper also scales h_i' to unit length."""

    def __init__(self, in_width: int, width: int, aggregation: Aggregation) -> None:
        super().__init__(width)
        self.aggregation = aggregation
        self.scales_on_fast_path = aggregation in LINEAR
        self.conv = SAGEConv(in_width, width, aggr=aggregation)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.edge_index)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation not in LINEAR:
            return super().fast_forward(states, graph)
        aggregator = linear_aggregator(self.aggregation, graph)
        neighbours = aggregator @ (states @ self.conv.lin_l.weight.t()) + self.conv.lin_l.bias
        return neighbours + project(states, self.conv.lin_r)

    def at(self, rows: Tensor, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation not in LINEAR or not isinstance(states, Tensor):
            return super().at(rows, states, graph)
        gathered = graph.rows_of(linear_aggregator(self.aggregation, graph), rows) @ states
        return self.conv.lin_l(gathered) + self.conv.lin_r(states.index_select(0, rows))

    def spell_out(self, node: Receiver) -> Quantity:
        gathered = node.gather(lambda sender: sender.state).named("a_i", "aggregate")
        neighbours = mapped("W_1", self.conv.lin_l.weight, gathered)
        return neighbours + linear(self.conv.lin_r, node.state, "2") + bias(self.conv.lin_l.bias)


def _rule(options: SAGEOptions) -> str:
    total = aggregation_symbol(options.aggregation)
    return rf"h_i' = \sigma\Big(W_1 {total}_{{j \in N(i)}} h_j + W_2 h_i + b\Big)"


def _build(options: SAGEOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
        return SAGELayer(in_width, width, options.aggregation)

    return Stack(make_layer, options, sizes)


SAGE = Architecture(
    name="sage",
    title="GraphSAGE",
    rule=_rule(SAGEOptions()),
    variant_rule=_rule,
    when_to_use="When a node's own features should stay apart from its neighbours', as when "
    "linked nodes often differ.",
    options=SAGEOptions,
    build=_build,
    reach=SAGEOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets=usual_presets({**WORD_COUNTS, "width": 64}, counts_neighbours=False),
)
