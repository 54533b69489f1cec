"""A scene as JSON texts. It comes in parts, so that the browser redoes only what has changed."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.figures.excerpt import Excerpt, neighbourhood, too_large, whole
from engine.figures.look_payload import LookWriter
from engine.figures.palette import class_colours
from engine.figures.scene import Scene
from engine.figures.wire import Json, encode, numbers
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph, Hyperedges


@dataclass(frozen=True)
class Payload:
    graph: str
    look: str
    animation: str
    selection: str


@dataclass(frozen=True)
class _Structure:
    centre: int | None
    excerpt: Excerpt
    text: str


_structures: WeakKeyDictionary[Graph, _Structure] = WeakKeyDictionary()


def scene_payload(scene: Scene) -> Payload:
    structure = _structure(scene.graph, _centre(scene))
    writer = LookWriter(scene, structure.excerpt)
    return Payload(
        graph=structure.text,
        look=encode(writer.look()),
        animation=encode(writer.animation()),
        selection=encode(asdict(scene.selection)),
    )


def _centre(scene: Scene) -> int | None:
    """The node around which a graph that is too large is drawn."""
    graph, selected = scene.graph, scene.selection.node
    if not too_large(graph):
        return None
    if selected is not None and graph.has_node(selected):
        return graph.node_row(selected)
    if scene.focus is not None and len(scene.focus):
        return int(scene.focus[0])
    return int(graph.degrees.argmax())


def _structure(graph: Graph, centre: int | None) -> _Structure:
    known = _structures.get(graph)
    if known is None or known.centre != centre:
        excerpt = whole(graph) if centre is None else neighbourhood(graph, centre)
        known = _Structure(centre, excerpt, encode(_describe(graph, excerpt)))
        _structures[graph] = known
    return known


def _describe(graph: Graph, excerpt: Excerpt) -> Json:
    drawn = graph
    if excerpt.note:
        drawn = graph.take_edges(excerpt.edges.drawn).take_nodes(excerpt.nodes.drawn)
    positions = with_positions(drawn).positions
    assert positions is not None
    types = drawn.edge_types
    holders = set(drawn.inner.members.ids if drawn.inner and drawn.inner.members else ())
    return {
        "name": " / ".join((graph.name, *(graph.members.ids if graph.members else ()))),
        "note": excerpt.note,
        "directed": graph.directed,
        "molecular": graph.molecular,
        "ids": drawn.node_ids,
        "names": drawn.node_names,
        "degrees": graph.degrees[excerpt.nodes.drawn],
        "x": numbers(positions[:, 0], 10),
        "y": numbers(positions[:, 1], 10),
        "holders": [row for row, node_id in enumerate(drawn.node_ids) if node_id in holders],
        "edgeIds": drawn.edge_ids,
        "sources": drawn.edges[0],
        "targets": drawn.edges[1],
        "weights": None if drawn.weights is None else numbers(drawn.weights, 6),
        "types": None
        if types is None
        else {
            "kind": "class",
            "title": types.name,
            "values": types.codes,
            "classes": types.categories,
            "colours": class_colours(len(types.categories)),
            "missing": "no type",
        },
        "hyperedges": [] if drawn.hyperedges is None else _hyperedges(drawn.hyperedges),
    }


def _hyperedges(hyperedges: Hyperedges) -> list[Json]:
    members, owners = hyperedges.incidence
    order = np.argsort(owners, kind="stable")
    present, starts = np.unique(owners[order], return_index=True)
    groups = np.split(members[order], starts)[1:]
    colours = class_colours(len(present))
    return [
        {"id": hyperedges.ids[owner], "members": group, "colour": colour}
        for owner, group, colour in zip(present.tolist(), groups, colours, strict=True)
    ]
