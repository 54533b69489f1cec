"""GraphVAE (Simonovsky and Komodakis, 2018): a whole graph from one latent vector.

    z ~ q(z | G), by a GNN        loss = −log p(π(G) | z) + β KL(q ‖ N(0, I))

An MLP gives the probabilities of k node slots and of every pair of them, and π matches the
graph's nodes to those slots. Departures from the paper: the matching (see `matching.py`), and a
log-likelihood that is summed over nodes and pairs, not averaged.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from scipy.sparse import csgraph
from torch import Tensor, nn

from engine.errors import UserError
from engine.generate.declaration import (
    DIVERGED,
    GeneratorOptions,
    GraphGenerator,
    Network,
    steps_option,
)
from engine.generate.examples import Outline
from engine.generate.matching import match
from engine.generate.shapes import Sample, Shape, draw, one_hot, padded
from engine.graphs.arrays import Floats, Ints
from engine.options import option

_ENCODER_WIDTH, _ENCODER_DEPTH = 32, 3


@dataclass(frozen=True)
class GraphVAEOptions(GeneratorOptions):
    steps: int = steps_option(600)
    latent: int = option(8, "Latent dimensions", low=2, high=128)
    width: int = option(128, "Width of the decoder", low=4, high=512, rare=True)
    kl_weight: float = option(
        1.0, "Weight of the KL term", "β. At 1 the loss is the negative ELBO.", low=0, high=100
    )
    decoding: Literal["likeliest", "drawn"] = option(
        "likeliest", "Decoding", "Take each node and edge at its likeliest, or draw it."
    )


class GraphVAE(Network):
    def __init__(self, options: GraphVAEOptions, outline: Outline) -> None:
        super().__init__()
        self.options, self.outline = options, outline
        self._node_choices = outline.vocabulary.node_kinds + 1
        self._link_choices = outline.vocabulary.link_kinds + 1
        size, width = outline.most_nodes, options.width
        self.embed = nn.Linear(self._node_choices, _ENCODER_WIDTH)
        self.rounds = nn.ModuleList(
            nn.Linear(_ENCODER_WIDTH * self._link_choices, _ENCODER_WIDTH)
            for _ in range(_ENCODER_DEPTH)
        )
        self.posterior = nn.Sequential(
            nn.Linear(_ENCODER_WIDTH, width), nn.ReLU(), nn.Linear(width, 2 * options.latent)
        )
        self.trunk = nn.Sequential(
            nn.Linear(options.latent, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.node_head = nn.Linear(width, size * self._node_choices)
        self.link_head = nn.Linear(width, size * (size - 1) // 2 * self._link_choices)

    def loss(self, shapes: Sequence[Shape], rng: np.random.Generator) -> Tensor:
        # A held-out graph may be larger than any that the decoder has slots for.
        size = self.outline.most_nodes
        ordered = [shape.take(shape.breadth_first(rng)[:size]) for shape in shapes]
        kinds, links = padded(ordered, size)
        mean, log_variance = self._posterior(kinds, links)
        noise = self.tensor(rng.standard_normal(mean.shape, dtype=np.float32))
        of_nodes, of_pairs = self._log_chances(mean + noise * (log_variance / 2).exp())
        if not (of_nodes.sum() + of_pairs.sum()).isfinite():
            raise UserError(DIVERGED)
        nodes = self._node_in_each_slot(kinds, links, _array(of_nodes), _array(of_pairs))
        graphs, (first, second) = np.arange(len(shapes))[:, None], np.triu_indices(size, 1)
        wanted_links = self.tensor(links[graphs, nodes[:, first], nodes[:, second]])
        likelihood = of_nodes.gather(1, self.tensor(kinds[graphs, nodes])[:, None]).sum()
        likelihood = likelihood + of_pairs.gather(1, wanted_links[:, None]).sum()
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum() / 2
        return (self.options.kl_weight * divergence - likelihood) / len(shapes)

    def sample(self, count: int, rng: np.random.Generator) -> list[Sample]:
        points = rng.standard_normal((count, self.options.latent), dtype=np.float32)
        drawing = rng if self.options.decoding == "drawn" else None
        return [sample for _, sample in self.decode(points, drawing)]

    @torch.no_grad()
    def encode(self, shapes: Sequence[Shape]) -> Floats:
        """The mean of each graph's posterior."""
        return _array(self._posterior(*padded(shapes, max(one.size for one in shapes)))[0])

    @torch.no_grad()
    def decode(
        self, points: Floats, rng: np.random.Generator | None = None
    ) -> list[tuple[Ints, Sample]]:
        """For each point, the slots in use and their graph: the likeliest, or one drawn."""
        of_nodes, of_pairs = self._log_chances(self.tensor(points.astype(np.float32)))
        chances = zip(_array(of_nodes.exp().mT), _array(of_pairs.exp().mT), strict=True)
        return [self._graph(nodes, pairs, rng) for nodes, pairs in chances]

    def _posterior(self, kinds: Ints, links: Ints) -> tuple[Tensor, Tensor]:
        present = self.tensor(kinds > 0)[:, :, None]
        adjacency = self.tensor(self._by_kind(links))
        states = self.embed(self.tensor(one_hot(kinds, self._node_choices)))
        for layer in self.rounds:
            sums = (adjacency @ states[:, None]).transpose(1, 2).flatten(2)
            update = layer(torch.cat([states, sums], dim=2))
            states = states + nn.functional.layer_norm(update, update.shape[-1:]).relu()
        pooled = (states * present).sum(dim=1) / self.outline.most_nodes
        mean, log_variance = self.posterior(pooled).chunk(2, dim=1)
        return mean, log_variance

    def _log_chances(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Shapes (graphs, choices, slots) and (graphs, choices, pairs). Choice 0 is "none"."""
        hidden = self.trunk(points)
        return (
            self.node_head(hidden).unflatten(1, (self._node_choices, -1)).log_softmax(dim=1),
            self.link_head(hidden).unflatten(1, (self._link_choices, -1)).log_softmax(dim=1),
        )

    def _node_in_each_slot(
        self, kinds: Ints, links: Ints, of_nodes: Floats, of_pairs: Floats
    ) -> Ints:
        node_gains = of_nodes[np.arange(len(kinds))[:, None], kinds]
        link_gains = self._square(of_pairs[:, 1:] - of_pairs[:, :1])
        return match(self._by_kind(links), node_gains, link_gains).argsort(axis=1)

    def _graph(
        self, of_nodes: Floats, of_pairs: Floats, rng: np.random.Generator | None
    ) -> tuple[Ints, Sample]:
        kinds, pairs = (
            _likeliest(chances) if rng is None else draw(chances, rng)
            for chances in (of_nodes, of_pairs)
        )
        if not kinds.any():
            surest = of_nodes[:, 0].argmin()
            kinds[surest] = of_nodes[surest, 1:].argmax() + 1
        slots = np.flatnonzero(kinds)
        among = np.ix_(slots, slots)
        links, chances = self._square(pairs)[among], self._square(1 - of_pairs[:, 0])[among]
        if self.outline.connected:
            orders = self._square(of_pairs[:, 1:].argmax(axis=1) + 1)[among]
            links = np.where((links == 0) & _spanning_tree(links, chances), orders, links)
        np.fill_diagonal(chances, np.nan)
        there = np.append(1 - of_nodes[slots, 0], np.float32(np.nan))
        return slots, Sample(Shape(kinds[slots], links.astype(np.int8)), chances, there)

    def _by_kind(self, links: Ints) -> Floats:
        return (links[:, None] == np.arange(1, self._link_choices)[:, None, None]).astype("float32")

    def _square(self, of_pairs: Floats | Ints) -> np.ndarray:
        size = self.outline.most_nodes
        first, second = np.triu_indices(size, 1)
        square = np.zeros((*of_pairs.shape[:-1], size, size), dtype=of_pairs.dtype)
        square[..., first, second] = square[..., second, first] = of_pairs
        return square


def _likeliest(chances: Floats) -> Ints:
    """First whether there is anything, and then what."""
    return np.where(chances[:, 0] < 0.5, chances[:, 1:].argmax(axis=1) + 1, 0)


def _spanning_tree(links: Ints, chances: Floats) -> np.ndarray:
    """The likeliest edges that join the pieces, as in the paper."""
    tree = csgraph.minimum_spanning_tree(np.triu(np.where(links > 0, 1, 3 - chances), 1)).toarray()
    return tree + tree.T > 0


def _array(values: Tensor) -> Floats:
    return values.detach().cpu().numpy()


GRAPHVAE = GraphGenerator(
    name="graphvae",
    title="GraphVAE",
    summary="Decodes one random vector into the chances of all nodes and edges at once.",
    options=GraphVAEOptions,
    build=GraphVAE,
    most_nodes=38,
    latent=True,
)
