"""The graphs that a generator learns from, is stopped on, and is scored against."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from engine.errors import UserError
from engine.generate.shapes import Shape, Vocabulary
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph

FEWEST_GRAPHS, MOST_GRAPHS = 10, 2_000
_TEST_SHARE, _VALIDATION_SHARE = 0.2, 0.1
_ORDERS_FOR_WINDOW = 2_000


@dataclass(frozen=True)
class Outline:
    """What a network has to know of its training graphs before it is built."""

    vocabulary: Vocabulary
    most_nodes: int
    window: int
    """How far back an edge reaches, at most, when the nodes are in breadth-first order."""
    connected: bool


@dataclass(frozen=True, eq=False)
class Examples:
    name: str
    vocabulary: Vocabulary
    train: tuple[Shape, ...]
    train_ids: tuple[str, ...]
    validation: tuple[Shape, ...]
    test: tuple[Shape, ...]
    notes: tuple[str, ...]

    def outline(self, rng: np.random.Generator) -> Outline:
        window = 1
        for turn in range(_ORDERS_FOR_WINDOW):
            shape = self.train[turn % len(self.train)]
            pairs = shape.take(shape.breadth_first(rng)).pairs
            window = max(window, int(np.diff(pairs).max(initial=0)))
        pieces = (csgraph.connected_components(shape.links)[0] for shape in self.train)
        most_nodes = max(shape.size for shape in self.train)
        return Outline(self.vocabulary, most_nodes, window, all(count == 1 for count in pieces))


def obstacle(collection: Graph, most_nodes: int) -> str | None:
    """Why a generator with this limit cannot learn from these graphs, if it cannot."""
    name, count = collection.name, collection.graph_count
    if count < FEWEST_GRAPHS:
        held = "is a single graph" if count == 1 else f"holds {count} graphs"
        return (
            f"A generator learns from a collection of at least {FEWEST_GRAPHS} graphs, and "
            f"'{name}' {held}. Try community-small, mutag, or a file of SMILES."
        )
    fitting = len(_fitting_rows(collection, most_nodes))
    if fitting < max(FEWEST_GRAPHS, count / 2):
        return (
            f"This generator takes graphs of 2 to {most_nodes} nodes, and only {fitting:,} of the "
            f"{count:,} in '{name}' are of that size. Use a collection of such graphs."
        )
    return None


def examples_of(collection: Graph, most_nodes: int, seed: int) -> Examples:
    """A random 70% to train on, 10% to validate on and 20% to test on."""
    if reason := obstacle(collection, most_nodes):
        raise UserError(reason)
    fitting = _fitting_rows(collection, most_nodes)
    rows = np.random.default_rng(seed).permutation(fitting)[:MOST_GRAPHS]
    used = collection.take_members(rows)
    assert used.members is not None
    vocabulary = Vocabulary(tuple(sorted(set(used.display_names))) if used.molecular else ())
    shapes = tuple(vocabulary.shapes_of(used, np.bincount(used.members.of_node).tolist()))
    if not any(shape.links.any() for shape in shapes):
        raise UserError(f"The graphs of '{used.name}' have no edges, so there is nothing to learn.")
    tested = round(len(rows) * _TEST_SHARE)
    held_out = tested + round(len(rows) * _VALIDATION_SHARE)
    return Examples(
        collection.name,
        vocabulary,
        train=shapes[held_out:],
        train_ids=used.members.ids[held_out:],
        validation=shapes[tested:held_out],
        test=shapes[:tested],
        notes=(
            *_left_out(collection.graph_count, len(fitting), most_nodes),
            *_simplified(used, shapes),
        ),
    )


def _fitting_rows(collection: Graph, most_nodes: int) -> Ints:
    assert collection.members is not None
    sizes = np.bincount(collection.members.of_node, minlength=collection.graph_count)
    return np.flatnonzero((sizes >= 2) & (sizes <= most_nodes))


def _left_out(count: int, fitting: int, most_nodes: int) -> Iterator[str]:
    if fitting < count:
        yield (
            f"Left out: {count - fitting:,} of the {count:,} graphs, for having fewer than 2 or "
            f"more than {most_nodes} nodes."
        )
    if fitting > MOST_GRAPHS:
        yield f"A random {MOST_GRAPHS:,} of the {fitting:,} graphs are used."


def _simplified(used: Graph, shapes: tuple[Shape, ...]) -> Iterator[str]:
    if used.directed:
        yield "Edges are read without their direction."
    elif sum(len(shape.pairs) for shape in shapes) < used.edge_count:
        yield "Self-loops and repeated edges are left out."
    if not used.molecular and (used.node_table.features or used.edge_types is not None):
        yield "Only the structure is learnt: samples have no features and no edge types."
