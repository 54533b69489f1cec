"""AdaLanczosNet (Liao, Zhao, Urtasun and Zemel, 2019)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from engine.models.architectures.lanczos import (
    CITATIONS,
    LANCZOS,
    Krylov,
    LanczosLayer,
    LanczosOptions,
    RitzFilter,
)
from engine.models.declaration import Architecture, Sizes
from engine.models.dropout import drop_features
from engine.models.layer import Layer
from engine.models.presets import usual_presets
from engine.models.sparse import Features
from engine.models.stack import Stack
from engine.models.tensors import GraphTensors
from engine.options import option

_LEAST_SPREAD = 1e-8


@dataclass(frozen=True)
class AdaLanczosOptions(LanczosOptions):
    kernel_width: int = option(
        16, "Kernel width", "Of the MLP that compares two nodes.", low=1, high=256, rare=True
    )
    sharpness: float = option(
        1.0, "Kernel sharpness τ", "How much learned distance sways a weight.", low=0, high=10
    )


class TridiagonalFilter(RitzFilter):
    """Tᵗ + MLP(T^{t₁}, …)_t for each long scale t, with no need to diagonalise T.

    The MLP works entry by entry, which keeps the result symmetric and its size independent of
    the number of steps. The paper's takes whole matrices.
    """

    def forward(self, krylov: Krylov) -> Tensor:
        powers = [torch.linalg.matrix_power(krylov.tridiagonal, self.scales[0])]
        for _ in self.scales[1:]:
            powers.append(powers[-1] @ powers[0])
        return self.reshaped(torch.stack(powers, dim=-1).float()).movedim(-1, 1)


class LearnedKernel(nn.Module):
    """Multiplies each edge's weight by exp(τ (1 − ‖f(x_i) − f(x_j)‖² / ε)), with f an MLP.

    ε is the mean of that squared distance over the graph's edges. The paper has τ = 1 and lacks
    the 1, which keeps a typical edge as heavy as a self-loop. All is in double precision, since
    the Lanczos iteration magnifies rounding.
    """

    def __init__(self, in_width: int, options: AdaLanczosOptions) -> None:
        super().__init__()
        width, self.sharpness = options.kernel_width, options.sharpness
        self.first, self.second = nn.Linear(in_width, width), nn.Linear(width, width, bias=False)
        # ε cancels f's scale, so small weights would let each step redraw the whole graph.
        self.input_scale = in_width**-0.5
        nn.init.normal_(self.first.weight)
        nn.init.normal_(self.second.weight)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        if isinstance(features, Tensor):
            features = features.double()
        else:
            features = replace(features, values=features.values.double())
        hidden = self.input_scale * (features @ self.first.weight.t().double() + self.first.bias)
        places = hidden.tanh() @ self.second.weight.t().double()
        source, target = graph.edge_index
        squares = (places.index_select(0, source) - places.index_select(0, target)).square().sum(1)
        member = graph.member[target]
        spread = scatter(squares, member, dim_size=graph.graph_count, reduce="mean")
        relative = squares / (spread.index_select(0, member) + _LEAST_SPREAD)
        return graph.edge_weight * (self.sharpness * (1 - relative)).exp()


class AdaLanczosNet(Stack):
    """LanczosNet on learned edge weights: each pass reruns and differentiates the iteration."""

    def __init__(self, options: AdaLanczosOptions, sizes: Sizes) -> None:
        def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
            return LanczosLayer(in_width, width, options, TridiagonalFilter(options))

        super().__init__(make_layer, options, sizes)
        self.kernel = LearnedKernel(sizes.features, options)

    def node_states(self, features: Features, graph: GraphTensors) -> list[Tensor]:
        seen = drop_features(features, self.options.input_dropout, self.training)
        weighted = replace(graph, edge_weight=self.kernel(seen, graph))
        return super().node_states(features, weighted)


ADA_LANCZOS = Architecture(
    name="ada-lanczos",
    title="AdaLanczosNet",
    rule=r"\begin{aligned} H' &= \sigma\Big(\sum_{s} S^s H W_s + b \\"
    r" &\qquad + \sum_{t} Q\, g(T^t)\, Q^\top H W_t\Big) \\ S &\approx Q T Q^\top \\"
    r" A_{ij} &\propto e^{-\tau \|f(x_i) - f(x_j)\|^2 / \varepsilon} \end{aligned}",
    when_to_use="As LanczosNet, when some edges mislead: it learns to weaken those between unlike "
    "nodes.",
    options=AdaLanczosOptions,
    build=AdaLanczosNet,
    reach=AdaLanczosOptions.reach,
    uses=LANCZOS.uses,
    presets=usual_presets({**CITATIONS, "sharpness": 0.25, "epochs": 80}, {"depth": 2}),
)
