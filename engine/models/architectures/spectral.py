"""A filter learned in the Laplacian's eigenbasis (Bruna et al., 2014; Henaff et al., 2015)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.models.basis import Basis, LowestFrequencies, affinity, both_ways, undirected
from engine.models.declaration import Architecture, Sizes
from engine.models.layer import Layer
from engine.models.memory import require_room
from engine.models.presets import WORD_COUNTS, usual_presets
from engine.models.quantities import Given, Quantity
from engine.models.sparse import Features, SparseMatrix, project
from engine.models.stack import Stack, StackOptions
from engine.models.tensors import GraphTensors
from engine.models.terms import Term
from engine.models.update import Receiver, bias, linear
from engine.options import option
from engine.spectral.matrix_functions import Diagonalised

# Keeps the square root's slope finite at the eigenvalue 0.
_LIFT = 0.01


@dataclass(frozen=True)
class SpectralOptions(StackOptions):
    eigenvectors: int = option(
        64, "Eigenvectors", "The lowest frequencies of each component.", low=1, high=512
    )
    bands: int = option(8, "Frequency bands", "More allow a sharper filter.", low=2, high=32)

    def reach(self) -> int | None:
        return None


@dataclass(frozen=True)
class _Eigenbasis:
    """For `graph.derive`: the basis, its eigenvalues, and L in it under an explainer's scale."""

    options: SpectralOptions

    def __call__(self, graph: GraphTensors) -> tuple[Basis, Tensor, Diagonalised | None]:
        spectrum = LowestFrequencies(self.options.eigenvectors)(graph)
        basis = Basis(spectrum.vectors, spectrum.component)
        if graph.message_scale is None:
            return basis, spectrum.values, None
        require_room(
            4 * self.options.bands * spectrum.values.numel() * spectrum.values.shape[1],
            "Explaining this filter",
            "Train with fewer eigenvectors or bands.",
        )
        (rows, columns), lost = both_ways(graph, (1 - graph.message_scale) * affinity(graph))
        change = SparseMatrix.from_entries(rows, columns, lost.float(), (graph.node_count,) * 2)
        scaled = torch.diag_embed(spectrum.values) + basis.analyse(change @ basis.vectors)
        return basis, spectrum.values, Diagonalised(scaled)


class SpectralLayer(Layer):
    """h' = g₀ z + U g(Λ) Uᵀ z + b for each column z of H W, where L = U Λ Uᵀ.

    U is (nodes, eigenvectors), the lowest frequencies of each component. Each output channel has
    its own gain g₀ for all frequencies, and its own curve g: a blend of smooth bands. The paper
    has a weight for each eigenvector and each pair of channels. A function of the eigenvalue
    ignores signs and the choice of basis, so it survives an edit and applies to other graphs.

    It passes no messages. An explainer's scale alters L within the span of U, which is exact
    where U holds all of a component's eigenvectors.
    """

    def __init__(self, in_width: int, width: int, options: SpectralOptions) -> None:
        super().__init__(width)
        self.eigenbasis = _Eigenbasis(options)
        self.linear = nn.Linear(in_width, width, bias=False)
        nn.init.xavier_uniform_(self.linear.weight)
        low_pass = torch.linspace(1, 0, options.bands).square()
        self.band_gains = nn.Parameter(low_pass.unsqueeze(1).repeat(1, width))
        self.flat_gain = nn.Parameter(torch.full((width,), 0.1))
        self.bias = nn.Parameter(torch.zeros(width))
        self.filtered = Term("filtered in the eigenbasis")

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        return undirected(graph)

    def bands(self, eigenvalues: Tensor) -> Tensor:
        """Bumps that sum to 1, evenly spaced in √λ so that low frequencies get more of them."""
        count = len(self.band_gains)
        lowest, highest = _LIFT**0.5, (2 + _LIFT) ** 0.5
        place = ((eigenvalues + _LIFT).clamp(min=0).sqrt() - lowest) / (highest - lowest)
        distances = (count - 1) * place.unsqueeze(-1) - torch.arange(count).to(place)
        return (-distances.square()).softmax(dim=-1)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        basis, eigenvalues, scaled = graph.derive(self.eigenbasis)
        signals = project(states, self.linear)
        coefficients = basis.analyse(signals)
        if scaled is None:
            coefficients = coefficients * (self.bands(eigenvalues) @ self.band_gains)
        else:
            by_band = scaled.apply(self.bands) @ coefficients.unsqueeze(1)
            coefficients = (by_band * self.band_gains.unsqueeze(1)).sum(dim=1)
        filtered = self.filtered(basis.synthesise(coefficients))
        return self.flat_gain * signals + filtered + self.bias

    plain_forward = fast_forward

    def spell_out(self, node: Receiver) -> Quantity:
        gain = Given.of("g_0", "learned gain for all frequencies", self.flat_gain)
        filtered = node.passes(self.filtered)[0].output[node.slot]
        waves = Given.of("f_i", "this node’s row of U g(Λ) Uᵀ H W, from the whole graph", filtered)
        return gain * linear(self.linear, node.state) + waves + bias(self.bias)


def _build(options: SpectralOptions, sizes: Sizes) -> nn.Module:
    return Stack(lambda in_width, width, _: SpectralLayer(in_width, width, options), options, sizes)


SPECTRAL = Architecture(
    name="spectral",
    title="Spectral filter",
    rule=r"\begin{aligned} H' &= \sigma\big((g_0 I + U g(\Lambda)\, U^\top)\, H W + b\big) \\"
    r" L &= I - D^{-1/2} A D^{-1/2} \approx U \Lambda U^\top \end{aligned}",
    when_to_use="To see which graph frequencies carry the label, on graphs small enough for an "
    "eigendecomposition.",
    options=SpectralOptions,
    build=_build,
    reach=SpectralOptions.reach,
    uses=frozenset({"edges", "edge weights"}),
    presets=usual_presets({**WORD_COUNTS, "decay": "first-layer"}),
)
