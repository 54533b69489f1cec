"""How one sample came to be, with the probabilities that the model drew it from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.figures.animation import Animation, Arcs, Step
from engine.figures.generation.cards import ORIGINS, say_size
from engine.figures.palette import ByAmount, ByClass
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.generate.completion import Completion
from engine.generate.result import TrainedGenerator
from engine.generate.shapes import Sample
from engine.graphs.arrays import Floats, Ints
from engine.graphs.layout import with_positions
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.graphs.table import Numbers

CHANCE = "Chance of the edge"
_WORTH_SHOWING = 0.02
_MOST_NAMED = 6


@lru_cache(maxsize=16)
def sample_scene(trained: TrainedGenerator, index: int) -> Scene:
    story = _Story(trained, with_positions(trained.sample_graph(index)), trained.samples[index])
    is_sequential = trained.recipe.declaration.sequential
    return story.scene(story.node_by_node() if is_sequential else story.all_at_once())


@lru_cache(maxsize=16)
def completion_scene(trained: TrainedGenerator, completion: Completion) -> Scene:
    story = _Story(trained, with_positions(completion.graph), completion.sample, completion.drawn)
    return story.scene(story.node_by_node())


def edge_chances(graph: Graph, sample: Sample) -> Floats:
    return sample.link_chances[graph.edges[0], graph.edges[1]]


@dataclass(frozen=True)
class _Story:
    trained: TrainedGenerator
    graph: Graph
    sample: Sample
    drawn: int = 0

    def scene(self, steps: Iterator[Step]) -> Scene:
        graph, nodes = self.graph, NodeStyle()
        if self.drawn:
            is_drawn = np.arange(graph.node_count) < self.drawn
            origin = ByClass("Origin", is_drawn.astype(int), ORIGINS)
            rows = np.flatnonzero(is_drawn | (not graph.molecular))
            nodes = NodeStyle(rows, fill=replace(origin, codes=origin.codes[rows]))
        return Scene(
            graph,
            nodes,
            node_details=(Numbers("Chance of the node", self.sample.node_chances[:-1]),),
            edge_details=(Numbers(CHANCE, edge_chances(graph, self.sample)),),
            caption=graph.name,
            animation=Animation(tuple(steps), backdrop=0),
        )

    def node_by_node(self) -> Iterator[Step]:
        first = max(self.drawn, 1)
        opening = "Your drawing" if self.drawn else f"It starts with {self._name(0)}"
        yield Step(opening, 1.0, self._nodes(first), self._edges(first))
        for node in range(first, self.graph.node_count):
            yield self._weighing(node)
            yield self._linking(node)
        everything = self.graph.node_count
        yield Step(self._ending(), 1.6, self._nodes(everything), self._edges(everything))

    def all_at_once(self) -> Iterator[Step]:
        graph, chances = self.graph, self.sample.link_chances
        nodes, count = self._nodes(graph.node_count), graph.node_count
        slots = self.trained.outline.most_nodes
        yield Step(f"One random vector fills {count} of the {slots} slots", 1.6, nodes)
        later, earlier = np.nonzero(np.tril(chances, -1) >= 5 * _WORTH_SHOWING)
        yield Step(
            "Every pair gets its chance of an edge, all at once",
            3.0,
            nodes,
            self._edges(0),
            flow=Arcs(later, earlier, chances[later, earlier]),
        )
        is_drawn = self.trained.recipe.options["decoding"] == "drawn"
        taken = "Each edge is drawn by itself" if is_drawn else "The likeliest edges are kept"
        kept = EdgeStyle(
            colour=ByAmount(CHANCE, edge_chances(graph, self.sample), (0, 1)), width=2.5
        )
        yield Step(f"{taken}: {self._size()}", 2.0, nodes, kept)

    def _weighing(self, node: int) -> Step:
        chances = self.sample.link_chances[node, :node]
        shown = np.flatnonzero((chances >= _WORTH_SHOWING) | (self._linked(node) > 0))
        labels = tuple(f"{chance:.2f}" for chance in chances[shown])
        name = self._name(node)
        return Step(
            f"{name[0].upper()}{name[1:]} joins. Its chance of an edge to each earlier one",
            1.3,
            self._nodes(node + 1, newest=True),
            self._edges(node),
            flow=Arcs(np.full(len(shown), node), shown, chances[shown], labels=labels),
        )

    def _linking(self, node: int) -> Step:
        linked = np.flatnonzero(self._linked(node))
        partners = ", ".join(self.graph.node_ids[row] for row in linked)
        if self.graph.molecular or not 0 < len(linked) <= _MOST_NAMED:
            caption = f"It draws {counted(len(linked), 'bond' if self.graph.molecular else 'edge')}"
        else:
            caption = f"The draw links it to {partners}"
        is_new = self.graph.edges[1] == node
        edges = replace(self._edges(node + 1), glow=is_new * 1.0, width=1.4 + 1.8 * is_new)
        return Step(caption, 0.7, self._nodes(node + 1, newest=True), edges)

    def _ending(self) -> str:
        more = self.sample.node_chances[-1]
        if not np.isnan(more):
            return f"It stops, which had a chance of {1 - more:.2f}: {self._size()}"
        return f"It is as large as any training graph, and stops: {self._size()}"

    def _nodes(self, count: int, newest: bool = False) -> NodeStyle:
        rows = np.arange(count)
        return NodeStyle(rows, glow=(rows == count - 1) * float(newest))

    def _edges(self, among: int) -> EdgeStyle:
        """Every edge is named, since an arc would otherwise give away the one beneath it."""
        return EdgeStyle(opacity=(self.graph.edges[1] < among) * 1.0)

    def _linked(self, node: int) -> Ints:
        return self.sample.shape.links[node, :node]

    def _name(self, node: int) -> str:
        if self.graph.molecular:
            return f"atom {self.graph.node_ids[node]} ({self.graph.display_names[node]})"
        return f"node {self.graph.node_ids[node]}"

    def _size(self) -> str:
        return say_size(self.sample.shape, self.trained.examples.vocabulary)
