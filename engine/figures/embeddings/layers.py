"""One layer's states as a map, with the selected nodes and their nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import QUIET
from engine.figures.clouds import cloud, points_trace, wires
from engine.figures.embeddings.projection import Projection, Report
from engine.figures.scene import Link, Scene
from engine.figures.style import EdgeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.tracing.states import States, layer_states
from engine.training.predictor import Predictor
from engine.training.run import Run

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Nearest:
    row: int
    rows: Ints
    distances: Floats


def states_job(run: Run, graph: Graph, rows: Ints, report: Report) -> tuple[States, ...]:
    report(0.1)
    return layer_states(Predictor(run, graph), rows)


def last_hidden(states: tuple[States, ...]) -> int:
    """The last layer that is at least as wide as any after the input: not the class scores."""
    widths = [one.values.shape[1] for one in states]
    return max(range(len(states)), key=lambda index: (index > 0, widths[index], index))


def nearest(states: Floats, rows: Ints, row: int) -> Nearest:
    """By Euclidean distance among the full states, which a map only approximates."""
    distances = np.linalg.norm(states - states[np.searchsorted(rows, row)], axis=1)
    others = np.flatnonzero(np.isfinite(distances) & (rows != row))
    closest = others[np.argsort(distances[others], kind="stable")[:NEIGHBOURS]]
    return Nearest(row, rows[closest], distances[closest])


def map_chart(
    scene: Scene, rows: Ints, projection: Projection, selected: Ints, near: Nearest | None
) -> go.Figure:
    """Point k of the first trace is `rows[k]`."""
    points = projection.points
    figure = cloud(scene, rows, points, projection.axes)
    if near is not None:
        spokes = np.stack([np.full_like(near.rows, near.row), near.rows])
        figure.add_trace(wires(points, np.searchsorted(rows, spokes)))
    size = figure.data[0].marker.size * (1 if points.shape[1] == 2 else 2)
    rings = points_trace(
        points[np.isin(rows, selected)], size + 7, mode="markers", hoverinfo="skip"
    )
    figure.add_trace(
        rings.update(marker={"symbol": "circle-open", "color": QUIET, "line_width": 2})
    )
    return figure.update_layout(dragmode="lasso" if points.shape[1] == 2 else "turntable")


def with_nearest(scene: Scene, near: Nearest) -> Scene:
    links = tuple(Link(near.row, row) for row in near.rows.tolist())
    return replace(scene, links=links, links_title="nearest in this layer")


def with_group(scene: Scene, selected: Ints) -> Scene:
    """Everything else fades."""
    inside = np.isin(np.arange(scene.graph.node_count), selected)
    among = inside[scene.graph.edges].all(axis=0)
    return replace(
        scene,
        nodes=replace(scene.nodes, opacity=np.where(inside, 1, 0.18)),
        edges=EdgeStyle(colour=scene.edges.colour, opacity=np.where(among, 1, 0.15)),
    )


def say_nearest(graph: Graph, near: Nearest) -> str:
    name = node_name(graph, near.row)
    if not len(near.rows):
        return f"{name} has no neighbours in this layer."
    listed = (
        f"{node_name(graph, row)} ({distance:.2g})"
        for row, distance in zip(near.rows.tolist(), near.distances, strict=True)
    )
    return f"Nearest to {name}, by distance: {', '.join(listed)}."
