"""A straight line through the latent space, from one real graph to another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import networkx as nx
import numpy as np
from scipy.sparse import csgraph

from engine.figures.animation import Animation, Step
from engine.figures.generation.cards import card, say_size
from engine.figures.generation.construction import CHANCE
from engine.figures.palette import ByAmount
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.generate.result import TrainedGenerator
from engine.generate.shapes import Sample, Shape, Vocabulary
from engine.graphs.arrays import Floats, Ints
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from engine.graphs.stacking import collect, stored_positions
from engine.graphs.table import Table

STOPS = 11
_ACROSS = 3
_GAP_BETWEEN_MOLECULES = 1.5


@dataclass(frozen=True, eq=False)
class Walk:
    codes: Floats
    """The latent vector of each training graph."""
    path: Floats
    stops: tuple[Sample, ...]
    scene: Scene


@lru_cache(maxsize=8)
def walk(trained: TrainedGenerator, start: int, end: int) -> Walk:
    """`start` and `end` are positions among the training graphs."""
    codes, vocabulary = _codes(trained), trained.examples.vocabulary
    path = np.linspace(codes[start], codes[end], STOPS)
    slots, stops = zip(*trained.network.decode(path), strict=True)
    captions = [
        f"{share:.0%} of the way: {say_size(stop.shape, vocabulary)}"
        for share, stop in zip(np.linspace(0, 1, STOPS), stops, strict=True)
    ]
    if vocabulary.molecular:
        scene = _side_by_side(stops[::2], captions[::2], vocabulary)
    else:
        scene = _morphing(slots, stops, captions)
    ids = trained.examples.train_ids
    return Walk(
        codes, path, stops, replace(scene, caption=f"From graph {ids[start]} to {ids[end]}")
    )


@lru_cache(maxsize=4)
def _codes(trained: TrainedGenerator) -> Floats:
    return trained.network.encode(trained.examples.train)


def _morphing(slots: tuple[Ints, ...], stops: tuple[Sample, ...], captions: list[str]) -> Scene:
    """One graph that holds every edge on the way. A node is one of the decoder's slots."""
    used = np.unique(np.concatenate(slots))
    rows = [np.searchsorted(used, some) for some in slots]
    chances = np.full((STOPS, len(used), len(used)), np.nan)
    for stop, (some, sample) in enumerate(zip(rows, stops, strict=True)):
        chances[stop][np.ix_(some, some)] = np.where(
            sample.shape.links, sample.link_chances, np.nan
        )
    pairs = np.argwhere(np.triu(np.isfinite(chances).any(axis=0)))
    places = _places(rows, [stop.shape for stop in stops], len(used))
    steps = []
    for some, caption, chance, place in zip(rows, captions, chances, places, strict=True):
        of_edges = chance[pairs[:, 0], pairs[:, 1]]
        there = np.flatnonzero(np.isfinite(of_edges))
        nodes = NodeStyle(opacity=np.isin(np.arange(len(used)), some) * 1.0, places=place)
        edges = EdgeStyle(there, ByAmount(CHANCE, of_edges[there], (0, 1)), width=2.2)
        steps.append(Step(caption, 0.9, nodes, edges))
    graph = Graph.build("Walk", [str(slot + 1) for slot in used], pairs, positions=places[0])
    return Scene(graph, animation=Animation(tuple(steps), backdrop=0))


def _places(rows: Sequence[Ints], shapes: list[Shape], count: int) -> list[Floats]:
    """Each layout starts from the last, so nodes move no more than the graph asks."""
    first = stored_positions(with_positions(Vocabulary().graph_of(shapes[0], "")))
    points = np.random.default_rng(0).normal(scale=0.3, size=(count, 2))
    points[rows[0]] = first
    places: list[Floats] = []
    for some, shape in zip(rows, shapes, strict=True):
        points = points.copy()
        if shape.size > 2:
            points[some] = _relaxed(shape, points[some])
        places.append(points)
    # A node that is yet to come waits, unseen, where it will appear.
    for stop in reversed(range(len(places) - 1)):
        absent = np.setdiff1d(np.arange(count), np.concatenate(rows[: stop + 1]))
        places[stop][absent] = places[stop + 1][absent]
    return places


def _relaxed(shape: Shape, points: Floats) -> Floats:
    hops = csgraph.shortest_path(shape.links, unweighted=True)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    apart = {row: dict(enumerate(lengths)) for row, lengths in enumerate(hops)}
    placed = nx.kamada_kawai_layout(nx.empty_graph(shape.size), apart, dict(enumerate(points)))
    return np.stack([placed[row] for row in range(shape.size)]) * hops.max() / 2


def _side_by_side(stops: tuple[Sample, ...], captions: list[str], vocabulary: Vocabulary) -> Scene:
    """An atom cannot turn into another on the canvas, so molecules stand in rows instead."""
    molecules = [with_positions(vocabulary.graph_of(stop.shape, "")) for stop in stops]
    points = [stored_positions(one) for one in molecules]
    cell = np.max([np.ptp(one, axis=0) for one in points], axis=0) + _GAP_BETWEEN_MOLECULES
    positions = [
        one
        - (one.min(axis=0) + one.max(axis=0)) / 2
        + cell * (place % _ACROSS, -(place // _ACROSS))
        for place, one in enumerate(points)
    ]
    together = collect("Walk", molecules, captions, Table())
    assert together.members is not None
    stop_of_atom = together.members.of_node
    ids = tuple(str(row + 1) for row in range(together.node_count))
    graph = replace(together, members=None, node_ids=ids, positions=np.vstack(positions))
    steps = tuple(
        Step(
            f"{caption}, {'valid' if card(stop.shape, vocabulary).valid else 'not valid'}",
            1.4,
            NodeStyle(np.flatnonzero(stop_of_atom == place)),
            EdgeStyle(np.flatnonzero(stop_of_atom[graph.edges[0]] == place)),
        )
        for place, (stop, caption) in enumerate(zip(stops, captions, strict=True))
    )
    return Scene(graph, animation=Animation(steps, backdrop=0.45))
