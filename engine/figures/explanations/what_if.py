"""The changes being tried, drawn over the explanation, and what they do to the prediction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.explain.what_if import WhatIf
from engine.figures.charts import ACCENT, QUIET
from engine.figures.explanations.scenes import FADED, Picture
from engine.figures.plain_charts import Bar, bar_rows
from engine.figures.scene import Link, Scene
from engine.graphs.arrays import Floats
from engine.graphs.edits import apply_edits

_MOST_CLASSES = 6


def what_if_scene(picture: Picture, changes: WhatIf, caption: str) -> Scene:
    """What is off stays faintly in view, so that a second click can bring it back."""
    graph, explanation, scene = picture.graph, picture.explanation, picture.scene()
    nodes_off = [graph.node_row(node_id) for node_id in changes.nodes_off]
    rows = explanation.edge_rows if scene.edges.rows is None else scene.edges.rows
    off = np.isin(graph.edge_ids[rows], changes.edges_off)
    off |= np.isin(graph.edges[:, rows], nodes_off).any(axis=0)
    labels = tuple("off" * bool(is_off) for is_off in off)
    lit = 1.0 if scene.edges.opacity is None else scene.edges.opacity
    edges = replace(scene.edges, opacity=np.where(off, FADED, lit), labels=labels)
    opacity = np.where(np.isin(explanation.node_rows, nodes_off), FADED, 1.0)
    added = [
        Link(graph.node_row(one), graph.node_row(other), "added")
        for one, other in changes.new_edges
    ]
    ends = np.array([(link.source, link.target) for link in added], dtype=int)
    return replace(
        scene,
        graph=apply_edits(graph, changes.atom_edits()),
        nodes=replace(scene.nodes, opacity=opacity),
        edges=edges if len(rows) else scene.edges,
        focus=None if scene.focus is None else np.union1d(scene.focus, ends),
        links=(*scene.links, *added),
        links_title="not in the graph",
        caption=caption,
    )


def before_and_after_chart(names: Sequence[str], before: Floats, after: Floats) -> str:
    """As HTML, for the likeliest classes."""
    shown = np.sort(np.argsort(-np.maximum(before, after))[:_MOST_CLASSES])
    sides = ((before, QUIET), (after, ACCENT))
    rows = (
        (names[one], [Bar(side[one], f"{side[one]:.1%}", colour) for side, colour in sides])
        for one in shown
    )
    return bar_rows(rows, key=(("before", QUIET), ("after", ACCENT)))
