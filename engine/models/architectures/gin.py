"""Graph isomorphism network (Xu et al., 2019)."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch_geometric.nn import GINConv

from engine.models.aggregation import LINEAR, Aggregation, aggregation_symbol, linear_aggregator
from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.presets import WORD_COUNTS, Preset, usual_presets
from engine.models.quantities import Given, Quantity
from engine.models.sparse import Features
from engine.models.stack import Stack, StackOptions, normaliser
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, through
from engine.options import option


@dataclass(frozen=True)
class GINOptions(StackOptions):
    aggregation: Aggregation = option("sum", "Aggregation", "Only a sum can count neighbours.")
    learn_epsilon: bool = option(False, "Learn ε", "Otherwise ε is 0.", rare=True)


class GINLayer(Layer):
    """h_i' = MLP((1 + ε) h_i + Σ_{j ∈ N(i)} h_j), with an MLP of two linear maps."""

    def __init__(self, in_width: int, width: int, options: GINOptions) -> None:
        super().__init__(width)
        self.aggregation = options.aggregation
        self.scales_on_fast_path = options.aggregation in LINEAR
        mlp = nn.Sequential(
            nn.Linear(in_width, options.width),
            normaliser(options.normalisation, options.width),
            nn.ReLU(),
            nn.Linear(options.width, width),
        )
        self.conv = GINConv(mlp, train_eps=options.learn_epsilon, aggr=options.aggregation)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.conv(states, graph.edge_index)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        if self.aggregation not in LINEAR:
            return super().fast_forward(states, graph)
        aggregator = linear_aggregator(self.aggregation, graph)
        first, norm, _, second = self.conv.nn
        own = 1 + self.conv.eps
        if isinstance(states, Tensor) and states.shape[1] <= first.out_features:
            combined = first((aggregator @ states).addcmul_(own, states))
        else:
            projected = states @ first.weight.t()
            combined = (aggregator @ projected).addcmul_(own, projected).add_(first.bias)
        return second(norm(combined).relu_())

    def spell_out(self, node: Receiver) -> Quantity:
        own = Given.of("(1+ε)", "weight of the node’s own state", 1 + self.conv.eps) * node.state
        combined = own + node.gather(lambda sender: sender.state)
        return through(self.conv.nn, combined.named("a_i", "own state plus aggregate"))


def _rule(options: GINOptions) -> str:
    total = aggregation_symbol(options.aggregation)
    return rf"h_i' = \mathrm{{MLP}}\Big((1 + \varepsilon)\, h_i + {total}_{{j \in N(i)}} h_j\Big)"


def _build(options: GINOptions, sizes: Sizes) -> nn.Module:
    return Stack(lambda in_width, width, _: GINLayer(in_width, width, options), options, sizes)


_CITATIONS: Preset = {
    **WORD_COUNTS,
    "input_dropout": 0.8,
    "weight_decay": 5e-3,
    "keep_best": "score",
}
_MUTAG: Preset = {
    "depth": 4,
    "dropout": 0.2,
    "batch_size": 32,
    "learning_rate": 0.01,
    "epochs": 100,
    "patience": 0,
}

GIN = Architecture(
    name="gin",
    title="GIN",
    rule=_rule(GINOptions()),
    variant_rule=_rule,
    when_to_use="When structure itself decides the answer, as with motifs and molecules.",
    options=GINOptions,
    build=_build,
    reach=GINOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets=usual_presets(_CITATIONS, {"head": "all"}) | {"mutag": _MUTAG},
)
