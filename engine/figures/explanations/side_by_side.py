"""Several methods' top edges, on one layout and one scale."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine.explain.checks.ranking import best_first
from engine.figures.explanations.scenes import LEGIBLE_NODES, Picture, shared_focus
from engine.figures.palette import BySign, largest_magnitude
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph

_SHARE = "Share of strongest"


def top_scenes(pictures: Mapping[str, Picture], top: int) -> list[Scene]:
    """Small canvases have no room for the rest of the graph, so they show the field alone."""
    graph, focus = next(iter(pictures.values())).graph, shared_focus(list(pictures.values()))
    rows = np.arange(graph.node_count) if focus is None else focus
    excerpt = graph if focus is None else field_alone(graph, tuple(focus.tolist()))
    return [_scene(picture, excerpt, rows, top, title) for title, picture in pictures.items()]


@lru_cache(maxsize=2)
def field_alone(graph: Graph, rows: tuple[int, ...]) -> Graph:
    """Laid out afresh if its nodes were spread over a large graph."""
    excerpt = graph.take_nodes(np.array(rows))
    crowded = graph.node_count > LEGIBLE_NODES
    return with_positions(replace(excerpt, positions=None) if crowded else excerpt)


def _scene(picture: Picture, excerpt: Graph, rows: Ints, top: int, title: str) -> Scene:
    graph, explanation = picture.graph, picture.explanation
    best = best_first(picture.merits("edges"))[:top]
    edge_ids = graph.edge_ids[explanation.edge_rows[best]]
    edges = _looked_up(excerpt.edge_ids, edge_ids, _shares(explanation.edge_scores)[best])
    nodes = _looked_up(rows, explanation.node_rows, _shares(explanation.node_scores))
    is_top = ~np.isnan(edges)
    is_lit = np.isin(np.arange(len(rows)), excerpt.edges[:, is_top])
    is_lit |= np.isin(rows, picture.anchors)
    edge_style = EdgeStyle(
        colour=BySign(_SHARE, edges, 1), width=np.where(is_top, 2.5 + 4 * np.abs(edges), 1)
    )
    if graph.molecular:
        return Scene(excerpt, edges=edge_style, caption=title)
    node_style = NodeStyle(
        fill=BySign(_SHARE, nodes, 1),
        size=np.where(is_lit, 0.85, 0.55),
        opacity=np.where(is_lit, 1.0, 0.5),
    )
    edge_style = replace(edge_style, opacity=np.where(is_top, 1.0, 0.35))
    return Scene(excerpt, node_style, edge_style, caption=title)


def _shares(scores: Floats) -> Floats:
    return scores / largest_magnitude([scores])


def _looked_up(wanted: Ints, keys: Ints, values: Floats) -> Floats:
    known = dict(zip(keys.tolist(), values.tolist(), strict=True))
    return np.array([known.get(key, np.nan) for key in wanted.tolist()])
