"""A network that ignores edges: the baseline that a graph network has to beat."""

from torch import Tensor, nn

from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.presets import WORD_COUNTS, usual_presets
from engine.models.quantities import Quantity
from engine.models.sparse import Features, project
from engine.models.stack import LayerOptions, Stack
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, linear


class DenseLayer(Layer):
    """h_i' = W h_i + b."""

    scales_on_fast_path = True

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(width)
        self.linear = nn.Linear(in_width, width)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        return self.linear(states)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        return project(states, self.linear)

    def spell_out(self, node: Receiver) -> Quantity:
        return linear(self.linear, node.state)


def _build(options: LayerOptions, sizes: Sizes) -> nn.Module:
    return Stack(lambda in_width, width, _: DenseLayer(in_width, width), options, sizes)


MLP = Architecture(
    name="mlp",
    title="MLP (features only)",
    rule=r"h_i' = \sigma(W h_i + b)",
    when_to_use="As a baseline: if a graph network cannot beat it, the edges are not helping.",
    options=LayerOptions,
    build=_build,
    reach=lambda options: 0,
    uses=frozenset(),
    presets=usual_presets({**WORD_COUNTS, "width": 64}, counts_neighbours=False),
)
