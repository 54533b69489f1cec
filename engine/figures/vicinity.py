"""The neighbourhood that one canvas shows of a graph too large to draw, as its user widens it."""

from __future__ import annotations

import weakref
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.figures.excerpt import NEAR_NODES, Excerpt, Rows, induced, nearest_first
from engine.figures.incidence import incidence_of
from engine.figures.scene import Scene
from engine.graphs.arrays import Floats, Ints
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph

OPENING_NODES = 150
NODES_A_STEP = 100


class Vicinity:
    """It remembers nodes by id, so that they stay drawn, and in place, through an edit."""

    def __init__(self) -> None:
        self._centre: str | None = None
        self._places: dict[str, Floats] = {}
        self._to_expand: list[str] = []
        self._to_centre: str | None = None
        self._is_full = False
        self._shown: tuple[weakref.ref[Graph], Excerpt] | None = None

    def expand(self, node_id: str) -> None:
        """From the next showing on, draw more of this node's neighbours."""
        if self._is_full:
            raise UserError("The drawing holds all that it can. Centre it on the node instead.")
        self._to_expand.append(node_id)

    def centre_on(self, node_id: str) -> None:
        self._to_centre, self._to_expand = node_id, []

    def excerpt(self, scene: Scene) -> Excerpt:
        """The same object for as long as nothing about it changes."""
        graph, last = scene.graph, self._shown
        is_same = last is not None and last[0]() is graph
        if last is not None and not is_same and not _still_holds(graph, last[1]):
            self._centre, self._places = None, {}
        centre = self._new_centre(scene, is_edited=not is_same)
        if centre is None:
            kept = _rows_of(graph, tuple(self._places))
        else:
            self._centre, self._places, self._is_full = graph.node_ids[centre], {}, False
            kept = nearest_first(graph, centre, OPENING_NODES)
        ranked = pd.unique(np.concatenate([kept, _needed(scene, self._centre_row(graph))]))
        for row in _rows_of(graph, tuple(self._to_expand)):
            neighbours = incidence_of(graph).neighbours(np.array([row]))
            ranked = np.append(ranked, neighbours[~np.isin(neighbours, ranked)][:NODES_A_STEP])
        was_asked, self._to_expand, self._to_centre = bool(self._to_expand), [], None
        is_settled = is_same and centre is None and (len(ranked) == len(kept) or self._is_full)
        if last is not None and is_settled and not was_asked:
            return last[1]
        nodes, edges = induced(graph, ranked)
        self._is_full = len(nodes.drawn) < len(ranked)
        made = self._drawn(graph, nodes, edges)
        assert made.graph.positions is not None
        points = dict(zip(nodes.drawn.tolist(), made.graph.positions, strict=True))
        self._places = {graph.node_ids[row]: points[row] for row in ranked[: len(points)].tolist()}
        self._shown = weakref.ref(graph), made
        return made

    def _centre_row(self, graph: Graph) -> int:
        return graph.node_row(self._centre or "")

    def _new_centre(self, scene: Scene, *, is_edited: bool) -> int | None:
        """The node from which the drawing must start afresh, if it must."""
        graph = scene.graph
        if self._to_centre is not None and graph.has_node(self._to_centre):
            return graph.node_row(self._to_centre)
        subject = _subject(scene)
        if self._centre is None or not graph.has_node(self._centre):
            return int(graph.degrees.argmax()) if subject is None else subject
        if subject is None or subject == self._centre_row(graph):
            return None
        # A node that the user has just drawn, or renamed, joins the picture as it is.
        is_at_hand = graph.node_ids[subject] in self._places or is_edited
        return None if is_at_hand and not _is_about_a_node(scene) else subject

    def _drawn(self, graph: Graph, nodes: Rows, edges: Rows) -> Excerpt:
        part = graph.take_edges(edges.drawn).take_nodes(nodes.drawn)
        unplaced = np.full(2, np.nan)
        positions = np.array([self._places.get(node_id, unplaced) for node_id in part.node_ids])
        if part.positions is not None:
            positions = np.where(np.isnan(part.positions), positions, part.positions)
        part = with_positions(replace(part, positions=positions))
        hidden = graph.degrees[nodes.drawn] - part.degrees
        centre = graph.display_names[self._centre_row(graph)]
        note = f"{part.node_count:,} of {graph.node_count:,} nodes, around {centre}"
        hidden += incidence_of(graph).hyperedges_leaving(nodes.drawn)
        return Excerpt(nodes, edges, part, note, hidden)


def _rows_of(graph: Graph, ids: tuple[str, ...]) -> Ints:
    return np.array([graph.node_row(one) for one in ids if graph.has_node(one)], dtype=np.int64)


def _still_holds(graph: Graph, drawn: Excerpt) -> bool:
    """Tells an edited graph from another one that happens to use the same ids."""
    _, edges = induced(graph, _rows_of(graph, drawn.graph.node_ids))
    return 2 * len(edges.drawn) >= drawn.graph.edge_count


def _subject(scene: Scene) -> int | None:
    selected = _rows_of(scene.graph, scene.selection.nodes[-1:])
    candidates = selected if len(selected) or scene.focus is None else scene.focus
    return int(candidates[0]) if len(candidates) else None


def _is_about_a_node(scene: Scene) -> bool:
    """Such a scene covers only what lies round the selection, so the drawing follows each click."""
    parts = (scene.focus, scene.animation, scene.nodes.rows, scene.edges.rows)
    return any(part is not None for part in parts)


def _needed(scene: Scene, centre: int) -> Ints:
    """The nodes without which the scene would mislead, the nearest of its focus first."""
    graph = scene.graph
    linked = [row for link in scene.links for row in (link.source, link.target)]
    parts = [_rows_of(graph, scene.selection.nodes), np.array(linked, dtype=np.int64)]
    if scene.focus is not None:
        near = nearest_first(graph, centre)
        parts += [near[np.isin(near, scene.focus)], scene.focus[:NEAR_NODES]]
    steps = scene.animation.steps if scene.animation else ()
    if any(step.nodes and step.nodes.places is not None for step in steps):
        parts.append(nearest_first(graph, centre))
    return pd.unique(np.concatenate(parts))[:NEAR_NODES]
