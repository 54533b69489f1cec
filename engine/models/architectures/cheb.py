"""Chebyshev network (Defferrard, Bresson and Vandergheynst, 2016)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.models.declaration import Architecture, Sizes
from engine.models.diffusion import WeightedMessages, normalised
from engine.models.layer import Layer
from engine.models.presets import WORD_COUNTS, usual_presets
from engine.models.quantities import Given, Quantity, mapped
from engine.models.sparse import Features
from engine.models.stack import Stack, StackOptions, glorot_blocks
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, bias
from engine.options import option


@dataclass(frozen=True)
class ChebOptions(StackOptions):
    degree: int = option(2, "Polynomial degree", "The hops that one layer reaches.", low=1, high=16)

    def reach(self) -> int | None:
        return None if self.master_node else self.depth * self.degree


class ChebLayer(Layer):
    """H' = Σ_{k ≤ K} T_k(L̃) H W_k + b, with T₀ = I, T₁ = L̃ and T_k = 2 L̃ T_{k−1} − T_{k−2}.

    `weight` is (in, K + 1, out). λ_max is taken at its bound of 2, so L̃ = −D^-½ A D^-½ and nothing
    beyond K hops matters. The sum is built from the highest degree down (Clenshaw's recurrence):
    its K rounds of messages are then as wide as the output, however wide the input is.
    """

    def __init__(self, in_width: int, width: int, degree: int) -> None:
        super().__init__(width)
        self.weight = glorot_blocks(in_width, degree + 1, width)
        self.bias = nn.Parameter(torch.zeros(width))
        self.messages = WeightedMessages()

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        spread = self.messages.spreader(graph, -graph.derive(normalised)[0])
        terms = (states @ self.weight.flatten(1)).split(self.width, dim=1)
        current, previous = terms[-1], torch.zeros_like(terms[-1])
        for term in reversed(terms[1:-1]):
            current, previous = term + 2 * spread(current) - previous, current
        return spread(current) + terms[0] - previous + self.bias

    plain_forward = fast_forward

    def spell_out(self, node: Receiver) -> Quantity:
        """Clenshaw's recurrence, where y^k is the running sum over the degrees from k up."""
        rounds, top = node.passes(self.messages), node.rounds

        def heard(degree: int) -> Quantity:
            sent = rounds[top - degree].given
            return node.gather(
                lambda sender: Given.of(f"y^{degree}_j", "sender’s running sum", sent[sender.slot]),
                weight="−edge weight ÷ √(the two ends’ degrees)",
                round_index=top - degree,
            )

        sums: dict[int, Quantity] = {}
        for degree in range(top, -1, -1):
            running: Quantity = mapped(f"W_{degree}", self.weight[:, degree].t(), node.state)
            if degree == 0:
                running += heard(1)
            elif degree < top:
                gathered = heard(degree + 1).named(f"a^{degree}_i", "aggregate")
                running += Given.of("2", "Chebyshev’s factor", 2.0) * gathered
            if degree + 2 in sums:
                running -= sums[degree + 2]
            if degree:
                sums[degree] = running.named(f"y^{degree}_i", f"degree {degree} and up")
                node.note(sums[degree])
        return running + bias(self.bias)


def _build(options: ChebOptions, sizes: Sizes) -> nn.Module:
    def make_layer(in_width: int, width: int, _is_output: bool) -> Layer:
        return ChebLayer(in_width, width, options.degree)

    return Stack(make_layer, options, sizes)


CHEB = Architecture(
    name="cheb",
    title="ChebNet",
    rule=r"\begin{aligned} H' &= \sigma\Big(\sum_{k=0}^{K} T_k(\tilde L)\, H W_k + b\Big) \\"
    r" T_k &= 2 \tilde L\, T_{k-1} - T_{k-2}, \quad \tilde L = L - I \end{aligned}",
    when_to_use="When near and farther neighbours should count differently, even with opposite "
    "signs.",
    options=ChebOptions,
    build=_build,
    reach=ChebOptions.reach,
    uses=frozenset({"edges", "direction", "edge weights"}),
    presets=usual_presets({**WORD_COUNTS, "input_dropout": 0.7, "weight_decay": 1e-3}),
)
