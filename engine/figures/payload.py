"""A scene as JSON texts. It comes in parts, so that the browser redoes only what has changed."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from engine.figures.excerpt import Excerpt, Rows, too_large
from engine.figures.look_payload import LookWriter
from engine.figures.palette import class_colours
from engine.figures.scene import Scene
from engine.figures.vicinity import Vicinity
from engine.figures.wire import Json, encode, numbers
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph, Hyperedges


@dataclass(frozen=True)
class Payload:
    graph: str
    look: str
    animation: str
    selection: str


_graph_texts: WeakKeyDictionary[Graph | Excerpt, str] = WeakKeyDictionary()
_highest_ids: WeakKeyDictionary[Graph, int] = WeakKeyDictionary()
_NUMBER = re.compile(r"[0-9]{1,15}")


def scene_payload(scene: Scene, vicinity: Vicinity | None = None) -> Payload:
    """`vicinity` keeps, from one call to the next, what is drawn of a graph that is too large."""
    graph = scene.graph
    excerpt = (vicinity or Vicinity()).excerpt(scene) if too_large(graph) else None
    if (excerpt or graph) not in _graph_texts:
        _graph_texts[excerpt or graph] = encode(_describe(graph, excerpt))
    if excerpt is None:
        writer = LookWriter(scene, Rows.all(graph.node_count), Rows.all(graph.edge_count))
    else:
        into_drawing = partial(excerpt.brought_in, whole=graph)
        writer = LookWriter(scene, excerpt.nodes, excerpt.edges, into_drawing)
    return Payload(
        graph=_graph_texts[excerpt or graph],
        look=encode(writer.look()),
        animation=encode(writer.animation()),
        selection=encode(asdict(scene.selection)),
    )


def _describe(graph: Graph, excerpt: Excerpt | None) -> Json:
    drawn = excerpt.graph if excerpt else with_positions(graph)
    positions = drawn.positions
    assert positions is not None
    types = drawn.edge_types
    holders = set(drawn.inner.members.ids if drawn.inner and drawn.inner.members else ())
    return {
        "name": " / ".join((graph.name, *(graph.members.ids if graph.members else ()))),
        "note": excerpt.note if excerpt else "",
        "directed": graph.directed,
        "molecular": graph.molecular,
        "ids": drawn.node_ids,
        "names": drawn.node_names,
        "degrees": excerpt and graph.degrees[excerpt.nodes.drawn],
        "highestId": excerpt and _highest_id(graph),
        "hidden": excerpt and excerpt.hidden,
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


def _highest_id(graph: Graph) -> int:
    """Of those that are numbers, so that the editor's next id is free."""
    if graph not in _highest_ids:
        numbered = filter(_NUMBER.fullmatch, graph.node_ids)
        _highest_ids[graph] = max(map(int, numbered), default=-1)
    return _highest_ids[graph]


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
