"""Nodes at coordinates other than the layout's: in a chart of their own, or on the canvas."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from plotly import graph_objects as go
from scipy import linalg

from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.excerpt import drawing_bounds
from engine.figures.palette import SEQUENTIAL, ByClass, Colouring, class_colours
from engine.figures.scene import Scene
from engine.graphs.arrays import Floats, Ints
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.graphs.table import Categories

_FAINT = "rgba(140,146,170,0.25)"
_MOST_NAMED = 40
_NAME_ROOM = 0.04
"""Of each axis."""


def with_elements(scene: Scene) -> Scene:
    """A carbon atom is only a corner, so away from its molecule's layout it needs a colour."""
    if not scene.graph.molecular or scene.nodes.fill is not None:
        return scene
    elements = ByClass.of(Categories.from_texts("Element", scene.graph.display_names))
    return replace(scene, nodes=replace(scene.nodes, fill=elements))


def cloud(scene: Scene, rows: Ints, points: Floats, axes: Sequence[str]) -> go.Figure:
    """These nodes in the scene's fill, in two or three dimensions. One with NaN is left out."""
    names = [chart_text(node_name(scene.graph, row)) for row in rows.tolist()]
    count = int(np.isfinite(points[:, 0]).sum())
    size = float(np.clip(130 / np.sqrt(count + 1), 4, 12))
    is_named = count <= _MOST_NAMED
    trace = points_trace(
        points,
        size,
        mode="markers+text" if is_named else "markers",
        text=np.where(_has_room(points), names, "") if is_named else None,
        hovertext=np.array(names),
        textposition="top center",
        textfont_size=11,
        hovertemplate="%{hovertext}<extra></extra>",
    )
    figure = styled(go.Figure(trace.update(marker=marker_colours(scene.nodes.fill, rows))), 440)
    bare = {"showticklabels": False, "zeroline": False, "showgrid": True, "gridcolor": _FAINT}
    titled = {
        f"{axis}axis": bare | {"title": title} for axis, title in zip("xyz", axes, strict=False)
    }
    figure.update_layout(showlegend=False, uirevision=str(axes))
    if len(axes) == 2:
        return figure.update_layout(titled)
    # WebGL gets a translucent grid wrong: white on a light page, and glaring on a dark one.
    open_wall = {"showbackground": False, "showspikes": False, "gridcolor": QUIET, "nticks": 4}
    walls = {name: axis | open_wall for name, axis in titled.items()}
    camera = {"eye": {"x": 1.2, "y": 1.2, "z": 0.7}, "center": {"z": -0.15}}
    return figure.update_layout(
        scene=walls | {"dragmode": "turntable", "aspectmode": "cube", "camera": camera}
    )


def _has_room(points: Floats) -> list[bool]:
    """For a name. Symmetric nodes share a state, and their names would print over each other."""
    known = np.isfinite(points[:, 0])
    scaled = points / np.maximum(np.ptp(points[known], axis=0) if known.any() else 0, 1e-9)
    named: list[int] = []
    for index in np.flatnonzero(known).tolist():
        if (np.abs(scaled[named] - scaled[index]).max(axis=1) > _NAME_ROOM).all():
            named.append(index)
    return [index in named for index in range(len(points))]


def points_trace(points: Floats, size: float, **look: object) -> go.Scatter | go.Scatter3d:
    coordinates = dict(zip("xyz", points.T, strict=False))
    if points.shape[1] == 3:
        return go.Scatter3d(**coordinates, marker_size=size * 0.55, **look)
    return go.Scatter(**coordinates, marker_size=size, cliponaxis=False, **look)


def wires(points: Floats, edges: Ints) -> go.Scatter | go.Scatter3d:
    gaps = np.full((edges.shape[1], points.shape[1]), np.nan)
    ends = np.stack([points[edges[0]], points[edges[1]], gaps], axis=1).reshape(-1, points.shape[1])
    return points_trace(
        ends, 1, mode="lines", line={"color": QUIET, "width": 1.5}, hoverinfo="skip"
    )


def fitted_to(graph: Graph, points: Floats, rows: Ints) -> Floats:
    """Points for these rows, with the last axis as x and y, scaled to fill the drawing.

    Any leading axes are frames, which share one scale. Each axis is flipped if that shortens the
    nodes' way from the layout to the last frame.
    """
    low, high = drawing_bounds(graph)
    flat = points.reshape(-1, 2)
    centred = points - (np.nanmin(flat, axis=0) + np.nanmax(flat, axis=0)) / 2
    if graph.positions is not None:
        last, drawn = centred.reshape(-1, len(rows), 2)[-1], graph.positions[rows]
        together = np.nansum(last * (drawn - np.nanmean(drawn, axis=0)), axis=0)
        centred = centred * np.where(together < 0, -1, 1)
    spans = np.nanmax(flat, axis=0) - np.nanmin(flat, axis=0)
    room = np.maximum(high - low, (high - low).max() / 2 or 1)
    places = (low + high) / 2 + centred / ((spans / room).max() or 1)
    # Finer than any screen, and half as much to send.
    return places.round(4 - int(np.log10(room.max())))


def aligned(points: Floats, reference: Floats) -> Floats:
    """Turned or mirrored about the origin, to lie as near as can be to the reference."""
    both = np.isfinite(points + reference).all(axis=1)
    return points @ linalg.orthogonal_procrustes(points[both], reference[both])[0]


def coded_colours(codes: Ints, count: int) -> dict[str, object]:
    """As numbers on a scale with a stop for each class: Plotly checks colour names one by one."""
    colours = [QUIET, *class_colours(max(count, 1))]
    return {"color": codes + 1, "colorscale": colours, "cmin": 0, "cmax": len(colours) - 1}


def marker_colours(fill: Colouring | None, rows: Ints) -> dict[str, object]:
    if fill is None:
        return {"color": ACCENT}
    if isinstance(fill, ByClass):
        return coded_colours(fill.codes[rows], len(fill.classes))
    colorbar = {"thickness": 8, "outlinewidth": 0}
    return {"color": fill.values[rows], "colorscale": SEQUENTIAL.dark[1:], "colorbar": colorbar}
