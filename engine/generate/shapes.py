"""Small graphs as dense arrays, which is how generators read and write them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.molecules import BOND_TYPES, ELEMENT_COLUMN
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Table


@dataclass(frozen=True, eq=False)
class Shape:
    """A simple undirected graph. Kinds count from 1, so that 0 can stand for "not there"."""

    kinds: Ints
    links: Ints
    """Shape (nodes, nodes), symmetric: the kind of each edge, or 0."""

    @property
    def size(self) -> int:
        return len(self.kinds)

    @cached_property
    def neighbours(self) -> list[list[int]]:
        return [np.flatnonzero(row).tolist() for row in self.links]

    @property
    def pairs(self) -> Ints:
        """Shape (edges, 2): the earlier node, then the later one, in order of the later."""
        return np.argwhere(np.tril(self.links))[:, ::-1]

    def take(self, nodes: Ints) -> Shape:
        return Shape(self.kinds[nodes], self.links[nodes][:, nodes])

    def breadth_first(self, rng: np.random.Generator) -> Ints:
        """The nodes in breadth-first order, with the start and all ties drawn at random."""
        starts = rng.permutation(self.size).tolist()
        rank = {node: place for place, node in enumerate(starts)}
        order: list[int] = []
        seen: set[int] = set()
        for start in starts:
            if start in seen:
                continue
            seen.add(start)
            queue = [start]
            for node in queue:
                fresh = sorted(set(self.neighbours[node]) - seen, key=rank.__getitem__)
                seen.update(fresh)
                queue += fresh
            order += queue
        return np.array(order, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Sample:
    """A generated graph, with the probabilities that the model drew it from."""

    shape: Shape
    link_chances: Floats
    """Shape (nodes, nodes), symmetric: of an edge of any kind. NaN for a pair never weighed."""
    node_chances: Floats
    """That each node is there, and last that there is one more; NaN where that was no choice."""


@dataclass(frozen=True)
class Vocabulary:
    """What the kinds stand for. A plain graph has one kind of node and one kind of edge."""

    elements: tuple[str, ...] = ()

    @property
    def molecular(self) -> bool:
        return bool(self.elements)

    @property
    def node_kinds(self) -> int:
        return len(self.elements) or 1

    @property
    def link_kinds(self) -> int:
        return len(BOND_TYPES) if self.molecular else 1

    def shape_of(self, graph: Graph) -> Shape:
        return self.shapes_of(graph, [graph.node_count])[0]

    def shapes_of(self, graph: Graph, sizes: Sequence[int]) -> list[Shape]:
        """One for each run of so many nodes. Direction, loops and repeated edges are dropped."""
        kinds = np.ones(graph.node_count, dtype=np.int64)
        orders = np.ones(graph.edge_count, dtype=np.int8)
        if self.molecular and graph.molecular:
            kinds[:] = [self._element_kind(symbol) for symbol in graph.display_names]
            if graph.edge_types is not None:
                kind_of = {order: kind for kind, order in enumerate(BOND_TYPES, start=1)}
                orders[:] = [kind_of.get(order, 1) for order in graph.edge_types.texts]
        elif self.molecular:
            kinds[:] = self._element_kind("C")
        by_source = np.argsort(graph.edges[0], kind="stable")
        starts = np.cumsum([0, *sizes])
        edge_rows = np.split(by_source, np.searchsorted(graph.edges[0, by_source], starts[1:-1]))
        shapes = []
        for start, size, rows in zip(starts[:-1], sizes, edge_rows, strict=True):
            links = np.zeros((size, size), dtype=np.int8)
            links[*(graph.edges[:, rows] - start)] = orders[rows]
            np.fill_diagonal(links, 0)
            shapes.append(Shape(kinds[start : start + size].copy(), np.maximum(links, links.T)))
        return shapes

    def graph_of(self, shape: Shape, name: str, node_ids: Sequence[str] = ()) -> Graph:
        """Unless they are named, nodes are numbered from 1 in the order in which they were made."""
        node_ids = node_ids or [str(node + 1) for node in range(shape.size)]
        pairs = shape.pairs
        if not self.molecular:
            return Graph.build(name, node_ids, pairs)
        atoms = Categories(ELEMENT_COLUMN, shape.kinds.astype(np.int64) - 1, self.elements)
        orders = shape.links[pairs[:, 0], pairs[:, 1]].astype(np.int64) - 1
        return Graph.build(
            name,
            node_ids,
            pairs,
            node_table=Table((atoms,), (atoms.name,)),
            node_names=tuple(atoms.texts),
            edge_types=Categories("bond", orders, BOND_TYPES),
            molecular=True,
        )

    def _element_kind(self, symbol: str) -> int:
        if symbol not in self.elements:
            raise UserError(
                f"The generator has never seen the element '{symbol}'. "
                f"Use {', '.join(self.elements)}."
            )
        return self.elements.index(symbol) + 1


def padded(shapes: Sequence[Shape], size: int) -> tuple[Ints, Ints]:
    """The kinds, shape (graphs, size), and the links, shape (graphs, size, size)."""
    kinds = np.zeros((len(shapes), size), dtype=np.int64)
    links = np.zeros((len(shapes), size, size), dtype=np.int64)
    for row, shape in enumerate(shapes):
        kinds[row, : shape.size] = shape.kinds
        links[row, : shape.size, : shape.size] = shape.links
    return kinds, links


def one_hot(codes: Ints, count: int) -> Floats:
    return np.eye(count, dtype=np.float32)[codes]


def draw(chances: Floats, rng: np.random.Generator) -> Ints:
    """One category for each distribution along the last axis."""
    below = chances.cumsum(axis=-1)[..., :-1] <= rng.random(chances.shape[:-1])[..., None]
    return below.sum(axis=-1)
