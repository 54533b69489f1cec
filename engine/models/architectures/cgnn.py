"""Continuous graph neural networks (Xhonneux, Qu and Tang, 2020)."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from engine.models.declaration import Architecture, Sizes
from engine.models.diffusion import WeightedMessages, normalised
from engine.models.layer import Layer
from engine.models.memory import require_room
from engine.models.presets import Preset, usual_presets
from engine.models.quantities import Given, Quantity
from engine.models.sparse import Features, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.models.terms import Term
from engine.models.update import Receiver, linear
from engine.options import option

_CITATIONS: Preset = {
    "time": 10.0,
    "rate": 0.95,
    "input_dropout": 0.7,
    "learning_rate": 0.02,
    "epochs": 250,
    "patience": 60,
    "keep_best": "score",
}
# Long diffusion would wash out the local structure that these tasks turn on.
_BRIEF: Preset = {"time": 2.0}


@dataclass(frozen=True)
class ContinuousOptions(StackOptions):
    depth: int = option(1, "Layers", "Each solves the whole equation.", low=1, high=32, rare=True)
    equation: Literal["paper", "code"] = option(
        "paper", "Equation", "The paper and its authors' code solve different equations."
    )
    rate: float = option(
        0.9, "Diffusion rate α", "Higher carries features farther.", low=0.01, high=0.99
    )
    time: float = option(8.0, "Time", "How long the states diffuse.", low=0, high=100)
    learn_rate: bool = option(True, "Learn α", "Starting from the rate given.", rare=True)
    time_step: float = option(
        1.0, "Longest time step", "Shorter is more exact, and slower.", low=0.01, high=1, rare=True
    )
    loop_weight: float = option(
        0.555, "Self-loop weight γ", "For the authors' code only.", low=0, high=10, rare=True
    )

    def reach(self) -> int | None:
        return None

    @property
    def steps(self) -> int:
        """A time of 0 takes one step of no length, so that there are messages to show."""
        return max(1, math.ceil(self.time / self.time_step))


class ChannelMixing(nn.Module):
    """W = U diag(d) Uᵀ with d from 0 to 1, starting at I.

    U is the exponential of a skew matrix, so it is orthogonal with no correction after each step.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rotation = nn.Parameter(torch.zeros(width, width))
        self.eigenvalues = nn.Parameter(torch.ones(width))

    def forward(self) -> Tensor:
        """W − I."""
        basis = torch.matrix_exp(self.rotation - self.rotation.t())
        return (basis * (self.eigenvalues.clamp(0, 1) - 1)) @ basis.t()


class ContinuousLayer(Layer):
    """H(T), from H(0) = E = X W + b, by the midpoint rule: two rounds of messages a time step.

    The paper:     dH/dt = (A − I) H + E, where A = (α/2)(I + S) and S = D^-½ A D^-½.
    Its code:      dH/dt = (α/2)(S_γ H − H) + E, where S_γ has self-loops of weight γ.
    Mixing adds H (W − I) to either. As in that code, training then sends no gradient through the
    source E; explanations do. Departures: one α serves all nodes, so that the model applies to
    other graphs, and the state is not padded to twice its width.
    """

    def __init__(self, in_width: int, width: int, options: ContinuousOptions, mixes: bool) -> None:
        super().__init__(width)
        self.options = options
        self.encoder = nn.Linear(in_width, width)
        # In steps away from the chosen rate, so that weight decay pulls towards that rate.
        self.rate_shift = nn.Parameter(torch.zeros(()), requires_grad=options.learn_rate)
        self.mixing = ChannelMixing(width) if mixes else None
        self.messages = WeightedMessages()
        self.decay, self.source, self.mixed = Term("decay"), Term("source"), Term("channel mixing")

    @property
    def rate(self) -> Tensor:
        return torch.sigmoid(
            self.rate_shift + math.log(self.options.rate / (1 - self.options.rate))
        )

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        options, half_rate = self.options, self.rate / 2
        follows_code = options.equation == "code"
        steps = options.steps
        require_room(
            graph.node_count * self.width * (2 * steps if self.training else 1),
            f"The states of {steps:,} time steps",
            "Choose a shorter time, a longer time step or a smaller width.",
        )
        weights, loops = normalised(graph, options.loop_weight if follows_code else 0.0)
        kept = (half_rate * (loops - 1) if follows_code else loops + half_rate - 1).unsqueeze(1)
        # A trace shows α in the coefficients. Training keeps it out of the sparse product.
        inside, outside = (half_rate, 1.0) if graph.plain else (1.0, half_rate)
        spread = self.messages.spreader(graph, inside * weights)
        mixing = None if self.mixing is None else self.mixing()
        current = project(states, self.encoder)
        source = current.detach() if follows_code and self.training else current

        def slope(point: Tensor) -> Tensor:
            change = outside * spread(point) + self.decay(kept * point) + self.source(source)
            return change if mixing is None else change + self.mixed(point @ mixing)

        for _ in range(steps):
            midpoint = current.add(slope(current), alpha=options.time / steps / 2)
            current = current.add(slope(midpoint), alpha=options.time / steps)
        return current

    plain_forward = fast_forward

    def spell_out(self, node: Receiver) -> Quantity:
        """The last time step, which takes its slope halfway through."""
        before, halfway = (one.given for one in node.passes(self.messages)[-2:])
        pull = node.gather(
            lambda sender: Given.of("x_j", "state halfway through the step", halfway[sender.slot]),
            weight="α/2 · edge weight ÷ √(the two ends’ degrees)",
            round_index=-1,
        ).named("p_i", "neighbours’ pull")
        slope = pull + Given.of("d_i", "decay", node.passes(self.decay)[-1].output[node.slot])
        slope += linear(self.encoder, node.state).named("E_i", "own source")
        for mixed in node.passes(self.mixed)[-1:]:
            slope += Given.of("m_i", "channel mixing", mixed.output[node.slot])
        step = Given.of("Δt", "time step", self.options.time / self.options.steps)
        earlier = Given.of("y_i", "state one time step before the end", before[node.slot])
        return earlier + step * slope.named("v_i", "rate of change in the last time step")


def _rule(equation: str, mixes: bool) -> str:
    drift, matrix = {
        "paper": (r"(A_\alpha - I) H", r"A_\alpha &= \tfrac{\alpha}{2} (I + D^{-1/2} A D^{-1/2})"),
        "code": (
            r"\tfrac{\alpha}{2} (S_\gamma H - H)",
            r"S_\gamma &= \tilde D^{-1/2} (A + \gamma I) \tilde D^{-1/2}",
        ),
    }[equation]
    mixing = " + H (W - I)" if mixes else ""
    lines = (rf"\tfrac{{dH}}{{dt}} &= {drift}{mixing} + E", matrix, r"H(0) &= E = X W_0 + b")
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"


def _describe(options: ContinuousOptions) -> str:
    if options.equation == "paper":
        return "This runs the paper's equation, whose states settle at a limit as time grows."
    return (
        "This runs the equation of the authors' code, not the paper's. It lacks the paper's decay, "
        "so states can grow without limit, and training sends no gradient through the source E."
    )


def _declare(
    name: str, title: str, when_to_use: str, mixes: bool
) -> Architecture[ContinuousOptions]:
    def build(options: ContinuousOptions, sizes: Sizes) -> nn.Module:
        def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
            return ContinuousLayer(in_width, width, options, mixes)

        return Stack(make_layer, options, sizes)

    return Architecture(
        name=name,
        title=title,
        rule=_rule("paper", mixes),
        variant_rule=lambda options: _rule(options.equation, mixes),
        describe=_describe,
        when_to_use=when_to_use,
        options=ContinuousOptions,
        build=build,
        reach=ContinuousOptions.reach,
        uses=frozenset({"edges", "direction", "edge weights"}),
        presets={
            "*": {"head": "last"},
            **usual_presets(_CITATIONS, _BRIEF, counts_neighbours=False),
        },
    )


CGNN = _declare(
    "cgnn",
    "CGNN",
    "When labels are few and linked nodes are alike: it reaches far, yet keeps nodes distinct.",
    mixes=False,
)
CGNN_MIXING = _declare(
    "cgnn-mixing",
    "CGNN with channel mixing",
    "As CGNN, when some features should spread farther than others.",
    mixes=True,
)
