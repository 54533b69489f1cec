"""Deep Graph Infomax (Veličković et al., 2019)."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.abilities import Embedder
from engine.models.architectures.gcn import GCNLayer
from engine.models.declaration import Sizes
from engine.models.sparse import Features, take_rows
from engine.models.stack import Block
from engine.models.tensors import GraphTensors
from engine.options import Options, option


@dataclass(frozen=True)
class InfomaxOptions(Options):
    depth: int = option(1, "Layers", low=1, high=32)


class Infomax(nn.Module):
    """H = PReLU(Ŝ X W), trained to be told apart from the same with X's rows shuffled.

    The judge is the logit hᵀ M s, where s = sigmoid(mean of H's rows) sums up the true graph.
    """

    def __init__(self, options: InfomaxOptions, sizes: Sizes) -> None:
        super().__init__()
        widths = [sizes.features] + [sizes.outputs] * (options.depth - 1)
        self.blocks = nn.ModuleList(
            Block(GCNLayer(width, sizes.outputs), finish=nn.PReLU()) for width in widths
        )
        self.judge = nn.Linear(sizes.outputs, sizes.outputs, bias=False)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        for block in self.blocks:
            features = block(features, graph)
        assert isinstance(features, Tensor)
        return features

    def own_losses(
        self, features: Features, graph: GraphTensors, is_seed: Tensor
    ) -> Iterator[Tensor]:
        order = torch.randperm(graph.node_count, device=graph.device)
        real, shuffled = self(features, graph), self(take_rows(features, order), graph)
        shares = is_seed / is_seed.sum()
        summary = self.judge((shares @ real).sigmoid())
        errors = functional.softplus(-(real @ summary)) + functional.softplus(shuffled @ summary)
        yield shares @ errors / 2


DGI = Embedder(
    name="dgi",
    title="Deep Graph Infomax",
    rule=r"\begin{aligned} H &= \mathrm{PReLU}(\hat S X W) \\"
    r" L &= -\sum_i \log\sigma(h_i^\top M s) \\"
    r" &\quad - \sum_i \log\sigma(-\tilde h_i^\top M s) \end{aligned}",
    when_to_use="To embed or cluster nodes that have features, with few labels or none.",
    options=InfomaxOptions,
    build=Infomax,
    reach=lambda options: options.depth,
    uses=frozenset({"edges", "direction", "edge weights"}),
    tasks=frozenset({"cluster", "node"}),
    presets={
        "*": {"embedding_width": 512, "epochs": 150, "learning_rate": 0.001, "weight_decay": 0.0}
    },
)
