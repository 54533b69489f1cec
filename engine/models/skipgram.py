"""A vector for each node, trained so that it foretells the nodes near it on random walks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.graphs.walks import Neighbours
from engine.models.declaration import Sizes
from engine.models.memory import require_room
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Options, option

SOFTMAX_UP_TO_NODES = 500
_FEWEST_STEPS = 10
_WALKS_IN_A_STEP = (128, 4096)
_NOISE_NODES = 16
_NOISE_POWER = 0.75


@dataclass(frozen=True)
class WalkOptions(Options):
    walk_length: int = option(20, "Walk length", low=2, high=100)
    window: int = option(
        10, "Window", "Nodes up to this many steps apart on a walk count as near.", low=1, high=50
    )
    walk_loss: Literal["auto", "softmax", "contrastive"] = option(
        "auto",
        "Loss",
        f"Auto takes the full softmax up to {SOFTMAX_UP_TO_NODES} nodes, and noise contrast above.",
        rare=True,
    )
    negatives: int = option(1, "Noise nodes for each pair", low=1, high=20, rare=True)


class SkipGram(nn.Module):
    """Takes one-hot node markers as its features, so a node that it never saw gets zeros."""

    def __init__(
        self, options: WalkOptions, sizes: Sizes, back: float = 1.0, away: float = 1.0
    ) -> None:
        super().__init__()
        nodes, width = sizes.features, sizes.outputs
        self.options, self.back, self.away = options, back, away
        is_small = nodes <= SOFTMAX_UP_TO_NODES
        self.full_softmax = options.walk_loss == "softmax" or (
            options.walk_loss == "auto" and is_small
        )
        # Two tables, each with its gradient and the optimiser's two moments.
        require_room(8 * nodes * width, "A vector for each node", "Lower the embedding width.")
        if self.full_softmax:
            require_room(4 * nodes**2, "The full softmax", "Choose the contrastive loss.")
        self.vectors = nn.Parameter(torch.randn(nodes, width) / width)
        self.contexts = nn.Parameter(torch.randn(nodes, width) / width)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return features @ self.vectors

    def own_losses(
        self, features: Features, graph: GraphTensors, is_seed: Tensor
    ) -> Iterator[Tensor]:
        """At least one walk from each seed."""
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        size = int(np.clip(graph.node_count // _FEWEST_STEPS, *_WALKS_IN_A_STEP))
        steps = max(_FEWEST_STEPS, -(-graph.node_count // size))
        places = torch.arange(self.options.walk_length, device=graph.device)
        apart = (places[:, None] - places).abs()
        near = (apart > 0) & (apart <= self.options.window)
        neighbours = graph.derive(_either_way)
        for starts in np.resize(rng.permutation(np.flatnonzero(is_seed.cpu())), (steps, size)):
            drawn = neighbours.walks(starts, len(places), rng, self.back, self.away)
            walks = torch.from_numpy(drawn).to(graph.device)
            if self.full_softmax:
                yield self.softmax_loss(walks, near)
            else:
                noise = torch.rand(size, _NOISE_NODES, device=graph.device)
                noise = torch.searchsorted(graph.derive(_noise_shares), noise)
                yield self.contrastive_loss(walks, near, noise)

    def softmax_loss(self, walks: Tensor, near: Tensor) -> Tensor:
        """The mean of −log softmax(z_u · c)_v over the pairs that are near on a walk."""
        first, second = near.nonzero(as_tuple=True)
        log_shares = (self.vectors @ self.contexts.t()).log_softmax(dim=1)
        pairs = walks[:, first] * len(log_shares) + walks[:, second]
        return -log_shares.flatten().index_select(0, pairs.flatten()).mean()

    def contrastive_loss(self, walks: Tensor, near: Tensor, noise: Tensor) -> Tensor:
        """−log σ(z_u · c_v) − k · mean log σ(−z_u · c_noise). A walk's nodes share their noise."""
        others = _look_up(self.contexts, torch.cat([walks, noise], dim=1))
        scores = _look_up(self.vectors, walks) @ others.transpose(1, 2)
        real, fake = scores.split([walks.shape[1], noise.shape[1]], dim=2)
        attraction = (functional.softplus(-real) * near).sum() / (near.sum() * len(walks))
        return attraction + self.options.negatives * functional.softplus(fake).mean()


def _look_up(table: Tensor, nodes: Tensor) -> Tensor:
    return table.index_select(0, nodes.flatten()).view(*nodes.shape, -1)


def _either_way(graph: GraphTensors) -> Neighbours:
    """Walks go against arrows too, since most would otherwise end within a few steps."""
    arcs, weights = graph.edge_index, graph.edge_weight
    if graph.directed:
        arcs, weights = torch.cat([arcs, arcs.flip(0)], dim=1), weights.repeat(2)
    return Neighbours(arcs.cpu().numpy(), graph.node_count, weights.cpu().numpy())


def _noise_shares(graph: GraphTensors) -> Tensor:
    totals = np.cumsum(np.maximum(graph.derive(_either_way).counts, 1) ** _NOISE_POWER)
    return torch.tensor(totals / totals[-1], dtype=torch.float32, device=graph.device)
