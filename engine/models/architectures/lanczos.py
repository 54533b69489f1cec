"""LanczosNet (Liao, Zhao, Urtasun and Zemel, 2019)."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.basis import Basis, affinity, both_ways, components, undirected
from engine.models.declaration import Architecture, Sizes
from engine.models.diffusion import WeightedMessages
from engine.models.layer import Layer
from engine.models.memory import require_room
from engine.models.presets import WORD_COUNTS, Preset, usual_presets
from engine.models.quantities import Given, Quantity, mapped
from engine.models.sparse import Features
from engine.models.stack import Stack, StackOptions, glorot_blocks
from engine.models.tensors import GraphTensors
from engine.models.terms import Term
from engine.models.update import Receiver, Sender, bias
from engine.options import option
from engine.spectral.lanczos import lanczos, structural_start
from engine.spectral.matrix_functions import Diagonalised

_FILTER_WIDTH = 16
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class LanczosOptions(StackOptions):
    short_scales: int = option(
        3, "Short scales", "Exact powers of S, from 1 up to this.", low=1, high=10
    )
    long_scales: int = option(3, "Long scales", "How many approximate powers.", low=1, high=10)
    scale_spacing: int = option(
        10, "Spacing of long scales", "10 gives the powers 10, 20, 30…", low=1, high=50, rare=True
    )
    lanczos_steps: int = option(20, "Lanczos steps", "The approximation's rank.", low=1, high=128)

    def reach(self) -> int | None:
        return None


@dataclass(frozen=True, eq=False)
class Krylov:
    """S ≈ Q T Qᵀ on each component."""

    basis: Basis
    tridiagonal: Tensor

    @cached_property
    def ritz(self) -> Diagonalised:
        return Diagonalised(self.tridiagonal)


@dataclass(frozen=True)
class _Iteration:
    """For `graph.derive`, so that all layers share one run of the iteration."""

    steps: int

    def __call__(self, graph: GraphTensors) -> Krylov:
        component = components(graph)
        require_room(
            self.steps
            * (8 * graph.node_count + _FILTER_WIDTH * self.steps * (int(component.max()) + 1)),
            f"{self.steps} Lanczos vectors for each component of this graph",
            "Choose fewer Lanczos steps, or keep only the largest component.",
        )
        entries = graph.derive(affinity)
        if graph.message_scale is not None:
            entries = entries * graph.message_scale
        (rows, columns), entries = both_ways(graph, entries)

        def multiply(vector: Tensor) -> Tensor:
            sent = entries * vector.index_select(0, columns)
            return torch.zeros_like(vector).scatter_add_(0, rows, sent)

        start = structural_start(graph.edge_index, graph.node_count)
        vectors, tridiagonal = lanczos(multiply, start, component, self.steps)
        return Krylov(Basis(vectors.float(), component), tridiagonal)


class RitzFilter(nn.Module):
    """B R̂_t Bᵀ for each long scale t, where T = B R Bᵀ and R̂_t = Rᵗ + MLP(R^{t₁}, …)_t.

    The paper has the MLP alone. Ours starts at zero, so training starts from plain diffusion.
    """

    def __init__(self, options: LanczosOptions) -> None:
        super().__init__()
        count = options.long_scales
        self.scales = [options.scale_spacing * (index + 1) for index in range(count)]
        last = nn.Linear(_FILTER_WIDTH, count, bias=False)
        nn.init.zeros_(last.weight)
        self.mlp = nn.Sequential(nn.Linear(count, _FILTER_WIDTH, bias=False), nn.Tanh(), last)

    def forward(self, krylov: Krylov) -> Tensor:
        """Shape (components, scales, steps, steps)."""
        return krylov.ritz.apply(self.gains)

    def gains(self, ritz_values: Tensor) -> Tensor:
        return self.reshaped(torch.stack([ritz_values**scale for scale in self.scales], dim=-1))

    def reshaped(self, powers: Tensor) -> Tensor:
        """powers + MLP(powers), along the last axis."""
        # High powers underflow, and subnormal numbers are slow. The MLP keeps 0 at 0, so it can
        # skip the many zeros that small components leave.
        rows = functional.hardshrink(powers, _NEGLIGIBLE).flatten(0, -2)
        live = rows.any(dim=1).nonzero().flatten()
        return rows.index_add(0, live, self.mlp(rows.index_select(0, live))).view_as(powers)


class LanczosLayer(Layer):
    """H' = Σ_s Sˢ H W_s + Σ_t Q F_t Qᵀ H W_t + b, with S = D^-½ (A + I) D^-½ ≈ Q T Qᵀ.

    Both weights are (in, scales, out), and F_t is a learned filter of T. Short scales are
    exact, and are summed from the highest power down, one round of messages for each. Each
    component has its own iteration. Its start vector is a hash of local structure, where the
    paper's is random, so the order of the nodes does not matter. The price is that long scales
    give the same to nodes that are symmetric to each other.
    """

    def __init__(
        self, in_width: int, width: int, options: LanczosOptions, long_filter: RitzFilter
    ) -> None:
        super().__init__(width)
        self.iteration = _Iteration(options.lanczos_steps)
        self.short_weight = glorot_blocks(in_width, options.short_scales, width)
        self.long_weight = glorot_blocks(in_width, options.long_scales, width)
        self.bias = nn.Parameter(torch.zeros(width))
        self.long_filter = long_filter
        self.messages = WeightedMessages()
        self.long = Term("long scales")

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        return undirected(graph).looped

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        krylov = graph.derive(self.iteration)
        spread = self.messages.spreader(graph, graph.derive(affinity).float())
        short = self.bias.new_zeros(())
        for term in reversed((states @ self.short_weight.flatten(1)).split(self.width, dim=1)):
            short = spread(short + term)
        coefficients = krylov.basis.analyse(states @ self.long_weight.flatten(1))
        by_scale = coefficients.unflatten(2, (-1, self.width)).transpose(1, 2)
        filtered = (self.long_filter(krylov) @ by_scale).sum(dim=1)
        return short + self.long(krylov.basis.synthesise(filtered)) + self.bias

    plain_forward = fast_forward

    def spell_out(self, node: Receiver) -> Quantity:
        """s^k sums the short scales from k up, and each round lowers k by one."""
        rounds = node.passes(self.messages)

        def short_scales(index: int) -> Quantity:
            scale = node.rounds - index

            def carry(sender: Sender) -> Quantity:
                own = mapped(f"W_{scale}", self.short_weight[:, scale - 1].t(), sender.state)
                if index == 0:
                    return own
                farther = rounds[index - 1].output[sender.slot]
                return own + Given.of(f"s^{scale + 1}_j", "what the sender has heard", farther)

            weight = "edge weight ÷ √(the two ends’ degrees, self-loops included)"
            title = f"short scale {scale}" + " and up" * (index > 0)
            return node.gather(carry, weight, round_index=index).named(f"s^{scale}_i", title)

        *farther, nearest = map(short_scales, range(node.rounds))
        for quantity in farther:
            node.note(quantity)
        filtered = node.passes(self.long)[0].output[node.slot]
        long = Given.of("ℓ_i", "long scales, from the Lanczos approximation", filtered)
        return nearest + long + bias(self.bias)


def _build(options: LanczosOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
        return LanczosLayer(in_width, width, options, RitzFilter(options))

    return Stack(make_layer, options, sizes)


CITATIONS: Preset = {
    **WORD_COUNTS,
    "input_dropout": 0.7,
    "width": 16,
    "epochs": 150,
    "patience": 40,
    "keep_best": "score",
}

LANCZOS = Architecture(
    name="lanczos",
    title="LanczosNet",
    rule=r"\begin{aligned} H' &= \sigma\Big(\sum_{s} S^s H W_s + b \\"
    r" &\qquad + \sum_{t} V \hat R_t V^\top H W_t\Big) \\ S &\approx V R V^\top \\"
    r" \hat R_t &= R^t + \mathrm{MLP}(R^{t_1}, R^{t_2}, \dots)_t \end{aligned}",
    when_to_use="When labels are very few, so that evidence has to come from tens of hops away.",
    options=LanczosOptions,
    build=_build,
    reach=LanczosOptions.reach,
    uses=frozenset({"edges", "edge weights"}),
    presets=usual_presets(CITATIONS, {"depth": 2}),
)
