"""GraphRNN (You et al., 2018): a graph as a sequence of nodes, each a sequence of edge choices.

    h_i = GRU(h_{i-1}, S_{i-1})        p(S_i) = Π_j p(S_ij | S_i,<j, h_i)

S_i holds the links of node i to the M nodes before it, in breadth-first order. Departures from
the paper: the graph GRU is told i, and h_i also chooses the node's kind or "stop"; if all the
training graphs are connected, a node that has refused every other link takes the last; and in a
molecule the edge GRU sees both atoms' bonds so far and the ring that it would close.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from engine.generate.declaration import GeneratorOptions, GraphGenerator, Network, steps_option
from engine.generate.examples import Outline
from engine.generate.sequences import Growth, input_widths
from engine.generate.shapes import Sample, Shape, draw, padded
from engine.graphs.arrays import Bools, Floats, Ints
from engine.options import option

_NO_CHOICE = -100
_RULED_OUT = 1e4
_ORDERS_TRIED = 128
_COST_OF_UNSEEN_EDGE = 10.0


@dataclass(frozen=True)
class GraphRNNOptions(GeneratorOptions):
    steps: int = steps_option(1200)
    width: int = option(64, "Width of the graph GRU", low=4, high=256, rare=True)
    depth: int = option(1, "Layers of the graph GRU", low=1, high=4, rare=True)
    edge_width: int = option(32, "Width of the edge GRU", low=4, high=64, rare=True)


class GraphRNN(Network):
    def __init__(self, options: GraphRNNOptions, outline: Outline) -> None:
        super().__init__()
        self.outline = outline
        node_inputs, link_inputs = input_widths(outline)
        width, edge_width, vocabulary = options.width, options.edge_width, outline.vocabulary
        self.embed = nn.Sequential(nn.Linear(node_inputs, width), nn.ReLU())
        self.graph_gru = nn.GRU(width, width, options.depth, batch_first=True)
        self.kind_head = _head(width, vocabulary.node_kinds + 1)
        self.hand_over = nn.Linear(width, edge_width)
        self.edge_gru = nn.GRU(link_inputs, edge_width, batch_first=True)
        self.link_head = _head(edge_width, vocabulary.link_kinds + 1)

    def loss(self, shapes: Sequence[Shape], rng: np.random.Generator) -> Tensor:
        return self.surprise([shape.take(shape.breadth_first(rng)) for shape in shapes]).mean()

    def surprise(self, shapes: Sequence[Shape], finished: bool = True) -> Tensor:
        """−log p of each graph in the order given; unless `finished`, as the start of a graph."""
        size = max(shape.size for shape in shapes) + 1
        growth = Growth(self.outline, *padded(shapes, size))
        node_inputs = np.stack([growth.node_input(node) for node in range(size)], axis=1)
        states = self.graph_gru(self.embed(self.tensor(node_inputs)))[0]
        chosen = np.arange(size) < np.array([shape.size + finished for shape in shapes])[:, None]
        kinds = self.tensor(np.where(chosen, growth.kinds, _NO_CHOICE))
        of_nodes = cross_entropy(self.kind_head(states).mT, kinds, reduction="none")

        present = growth.kinds > 0
        inputs, links, forced = self._link_lessons(growth, present)
        rows = self.tensor(present)
        outputs = self.edge_gru(self.tensor(inputs), self.hand_over(states[rows])[None])[0]
        of_links = torch.zeros_like(of_nodes)
        logits = self._link_logits(outputs, forced).mT
        of_links[rows] = cross_entropy(logits, self.tensor(links), reduction="none").sum(dim=1)
        return (of_nodes + of_links).sum(dim=1)

    def sample(self, count: int, rng: np.random.Generator) -> list[Sample]:
        nothing = Shape(np.zeros(0, dtype=int), np.zeros((0, 0), dtype=int))
        return self._grow([nothing] * count, rng)

    @torch.no_grad()
    def complete(
        self, start: Shape, count: int, rng: np.random.Generator
    ) -> list[tuple[Ints, Sample]]:
        """Samples that begin with `start`, each with the order in which it took those nodes.

        A drawing has no order, so breadth-first ones are drawn by how likely the model finds them.
        """
        orders = [start.breadth_first(rng) for _ in range(_ORDERS_TRIED)]
        ordered = [start.take(order) for order in orders]
        unseen = np.array([(np.diff(one.pairs) > self.outline.window).sum() for one in ordered])
        costs = self.surprise(ordered, finished=False).cpu().numpy() + _COST_OF_UNSEEN_EDGE * unseen
        weights = np.exp(costs.min() - costs)
        picks = rng.choice(len(orders), count, p=weights / weights.sum()).tolist()
        samples = self._grow([ordered[pick] for pick in picks], rng)
        return [(orders[pick], sample) for pick, sample in zip(picks, samples, strict=True)]

    def _link_lessons(self, growth: Growth, present: Bools) -> tuple[Floats, Ints, Bools]:
        """For each node present, the edge GRU's inputs, the choices, and which are forced."""
        shape = (*present.shape, self.outline.window)
        inputs = np.zeros((*shape, self.edge_gru.input_size), dtype=np.float32)
        links, forced = np.full(shape, _NO_CHOICE), np.zeros(shape, dtype=bool)
        for node in range(present.shape[1] - 1):
            if len(candidates := growth.candidates(node)):
                inputs[:, node, : len(candidates)] = growth.link_inputs(node, candidates)
                links[:, node, : len(candidates)] = growth.links[:, node, candidates]
                # A drawing, or a held-out graph, may be in pieces all the same.
                forced[:, node, len(candidates) - 1] = growth.must_link(node) & (
                    growth.links[:, node, node - 1] > 0
                )
            growth.settle(node)
        return inputs[present], links[present], forced[present]

    @torch.no_grad()
    def _grow(self, starts: Sequence[Shape], rng: np.random.Generator) -> list[Sample]:
        """Carry on from these starts, which are all of one size."""
        count, given, size = len(starts), starts[0].size, self.outline.most_nodes
        growth = Growth(self.outline, *padded(starts, size))
        node_chances = np.full((count, size + 1), np.nan, dtype=np.float32)
        link_chances = np.full((count, size, size), np.nan, dtype=np.float32)
        growing, memory = np.ones(count, dtype=bool), None
        for node in range(size):
            inputs = self.embed(self.tensor(growth.node_input(node)))[:, None]
            state, memory = self.graph_gru(inputs, memory)
            if node >= given:
                chances = _chances(self.kind_head(state[:, 0])[:, 0 if node else 1 :])
                growth.kinds[:, node] = draw(chances, rng) + (node == 0)
                node_chances[:, node] = 1 - chances[:, 0] if node else np.nan
                self._choose_links(growth, node, state[:, 0], link_chances, rng)
                growing &= growth.kinds[:, node] > 0
                growth.kinds[:, node] *= growing
            if not growing.any():
                break
            growth.settle(node)
        return [
            Sample(
                Shape(
                    growth.kinds[row, :end].copy(), growth.links[row, :end, :end].astype(np.int8)
                ),
                link_chances[row, :end, :end].copy(),
                node_chances[row, : end + 1].copy(),
            )
            for row, end in enumerate(np.count_nonzero(growth.kinds, axis=1))
        ]

    def _choose_links(
        self, growth: Growth, node: int, state: Tensor, record: Floats, rng: np.random.Generator
    ) -> None:
        memory = self.hand_over(state)[None]
        for other in growth.candidates(node).tolist():
            inputs = self.tensor(growth.link_inputs(node, np.array([other])))
            output, memory = self.edge_gru(inputs, memory)
            forced = growth.must_link(node) & (other == node - 1)
            chances = _chances(self._link_logits(output[:, 0], forced))
            growth.links[:, node, other] = growth.links[:, other, node] = draw(chances, rng)
            record[:, node, other] = record[:, other, node] = 1 - chances[:, 0]

    def _link_logits(self, outputs: Tensor, forced: Bools) -> Tensor:
        logits = self.link_head(outputs)
        logits[..., 0] -= _RULED_OUT * self.tensor(forced)
        return logits


def _head(width: int, choices: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, choices))


def _chances(logits: Tensor) -> Floats:
    return logits.softmax(dim=-1).cpu().numpy()


GRAPHRNN = GraphGenerator(
    name="graphrnn",
    title="GraphRNN",
    summary="Adds one node at a time, and draws its edges to the nodes before it one by one.",
    options=GraphRNNOptions,
    build=GraphRNN,
    most_nodes=64,
    sequential=True,
)
