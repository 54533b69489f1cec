"""The graph auto-encoder and its variational form (Kipf and Welling, 2016).

These are the encoders. The link task supplies the inner-product decoder.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from engine.models.architectures.gcn import GCN, GCNOptions
from engine.models.declaration import Sizes
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors

_MOST_LOG_SPREAD = 10


class VariationalEncoder(nn.Module):
    """A GCN whose last layer gives μ and log σ side by side. Only training adds the noise."""

    def __init__(self, options: GCNOptions, sizes: Sizes) -> None:
        super().__init__()
        self.stack = GCN.build(options, replace(sizes, outputs=2 * sizes.outputs))

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self.stack(features, graph).chunk(2, dim=1)[0]

    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor]:
        """z = μ + σ ⊙ noise, and the mean KL divergence from N(0, I), over the node count."""
        mean, log_spread = self.stack(features, graph).chunk(2, dim=1)
        log_spread = log_spread.clamp(max=_MOST_LOG_SPREAD)
        spread = log_spread.exp()
        divergence = ((mean**2 + spread**2 - 1) / 2 - log_spread).sum(dim=1).mean()
        return mean + spread * torch.randn_like(mean), divergence / graph.node_count


_CITATIONS = {"input_dropout": 0.5, "drop_edge": 0.3}
_DECODER = r" \\ p(i \sim j) = \sigma(z_i^\top z_j + b) \end{gathered}"

GAE = replace(
    GCN,
    name="gae",
    title="Graph auto-encoder",
    rule=r"\begin{gathered} Z = \hat S\,\mathrm{ReLU}(\hat S X W_0) W_1" + _DECODER,
    when_to_use="The first model to try for finding links that are missing.",
    tasks=frozenset({"link"}),
    presets={
        "*": {"depth": 2, "width": 64, "dropout": 0.0, "embedding_width": 32},
        **dict.fromkeys(("cora", "citeseer", "pubmed"), _CITATIONS),
    },
)

VGAE = replace(
    GAE,
    name="vgae",
    title="Variational graph auto-encoder",
    rule=r"\begin{gathered} [\mu \,\|\, \log s] = \hat S\,\mathrm{ReLU}(\hat S X W_0) W_1 \\ "
    r"z_i \sim N(\mu_i, s_i^2)" + _DECODER,
    when_to_use="For missing links, when the plain auto-encoder learns its edges by heart.",
    build=VariationalEncoder,
)
