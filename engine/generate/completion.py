"""Lets a sequential generator carry on from a graph that someone began to draw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np

from engine.errors import UserError
from engine.generate.examples import Examples
from engine.generate.result import TrainedGenerator
from engine.generate.shapes import Sample
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph

_OPENING_NODES = 4


@dataclass(frozen=True, eq=False)
class Completion:
    graph: Graph
    """The drawn nodes come first, under their own ids."""
    sample: Sample
    drawn: int


def complete(trained: TrainedGenerator, drawing: Graph, count: int, seed: int) -> list[Completion]:
    """Every drawn node and edge stays, and no edge is added between two drawn nodes."""
    most_nodes, vocabulary = trained.outline.most_nodes, trained.examples.vocabulary
    if drawing.node_count == 0:
        raise UserError("Draw a node or two, and the generator carries on from there.")
    if drawing.node_count >= most_nodes:
        raise UserError(
            f"The drawing has {drawing.node_count:,} nodes, and the generator has learnt graphs of "
            f"at most {most_nodes}. Remove some, to leave it room."
        )
    rng = np.random.default_rng(seed)
    completions = []
    for order, sample in trained.network.complete(vocabulary.shape_of(drawing), count, rng):
        ids = [drawing.node_ids[row] for row in order]
        ids += _unused_ids(drawing, sample.shape.size - len(ids))
        graph = vocabulary.graph_of(sample.shape, "Completed drawing", ids)
        completions.append(Completion(graph, sample, drawing.node_count))
    return completions


def opening(examples: Examples) -> Graph:
    """A drawing to begin with: the first few nodes of a training graph."""
    shape = examples.train[0]
    first = shape.breadth_first(np.random.default_rng(0))[: min(_OPENING_NODES, shape.size - 1)]
    return with_positions(examples.vocabulary.graph_of(shape.take(first), "Drawing"))


def as_drawing(graph: Graph, examples: Examples) -> Graph:
    """Any small graph, with only what a generator of these examples can see of it."""
    vocabulary = examples.vocabulary
    drawing = vocabulary.graph_of(vocabulary.shape_of(graph), "Drawing", graph.node_ids)
    return with_positions(replace(drawing, positions=graph.positions))


def _unused_ids(drawing: Graph, wanted: int) -> list[str]:
    numbers = map(str, count(drawing.node_count + 1))
    return list(islice((one for one in numbers if not drawing.has_node(one)), wanted))
