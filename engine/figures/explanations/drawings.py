"""Still pictures for the report, as SVG that needs no script."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

import numpy as np
from plotly.colors import sample_colorscale

from engine.explain.checks.evidence import Curve, Trial
from engine.figures.charts import ACCENT, QUIET
from engine.figures.explanations.charts import DISTANCE_COLOUR
from engine.figures.explanations.names import say_reading
from engine.figures.explanations.scenes import Picture, shared_focus
from engine.figures.explanations.side_by_side import field_alone
from engine.figures.palette import DIVERGING, SEQUENTIAL, largest_magnitude
from engine.graphs.arrays import Floats
from engine.graphs.naming import node_name
from engine.training.run import Objective

_SIZE = np.array([640, 400])
_MARGIN = 26
_MOST_LABELS = 60
_PLOT_WIDTH, _PLOT_HEIGHT, _PLOT_LEFT = 240, 130, 78


def graph_drawing(picture: Picture) -> str:
    """The receptive field, or its strongest part, with edges and nodes each on their own scale."""
    graph, explanation = picture.graph, picture.explanation
    if explanation.grown is not None:
        graph = explanation.grown
    focus = shared_focus([picture]) if explanation.scored else None
    rows = np.arange(graph.node_count) if focus is None else focus
    points = np.zeros((graph.node_count, 2))
    points[rows] = _fitted(field_alone(graph, tuple(rows.tolist())).positions)
    edge_shares = _spread_out(explanation.edge_scores, explanation.edge_rows, graph.edge_count)
    node_shares = _spread_out(explanation.node_scores, explanation.node_rows, graph.node_count)
    shapes = []
    inside = np.flatnonzero(np.isin(graph.edges, rows).all(axis=0))
    for row in inside[np.argsort(np.abs(edge_shares[inside]))]:
        share = edge_shares[row]
        colour = _colour(share, explanation.signed)
        shapes.append(_line(points[graph.edges[:, row]], colour, 1.5 + 5 * abs(share)))
    labelled = {*rows[np.argsort(-np.abs(node_shares[rows]))[:_MOST_LABELS]], *picture.anchors}
    for row in rows.tolist():
        (x, y), ring = points[row], 3 if explanation.scored and row in picture.anchors else 0.6
        fill = _colour(node_shares[row], explanation.signed)
        shapes.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="7" fill="{fill}" stroke="#1d2130" '
            f'stroke-width="{ring}"/>'
        )
        if row in labelled:
            shapes.append(_text(x, y - 11, node_name(graph, row)))
    return _svg(_SIZE[1], shapes)


def curves_drawing(trial: Trial, objective: Objective) -> str:
    curves = {"deleted": trial.deletion, "kept": trial.insertion}
    drawn = [
        line
        for curve in curves.values()
        for line in (curve.explained, *curve.random, curve.distance)
        if line is not None
    ]
    span = (float(np.min(drawn)), float(np.max(drawn)))
    shapes = [
        _text(_PLOT_LEFT - 10, 14 + _PLOT_HEIGHT * down, say_reading(objective, end), "end")
        for down, end in enumerate(span[::-1])
    ]
    for place, (verb, curve) in enumerate(curves.items()):
        across = (
            _PLOT_LEFT + place * (_PLOT_WIDTH + 60) + np.linspace(0, _PLOT_WIDTH, len(trial.sizes))
        )
        shapes += _curve(curve, across, span)
        shapes += [
            _text(x, _PLOT_HEIGHT + 28, f"{size:,}")
            for x, size in zip(across, trial.sizes.tolist(), strict=True)
        ]
        shapes.append(_text(across.mean(), _PLOT_HEIGHT + 46, f"Top {trial.part} {verb}"))
    return _svg(_PLOT_HEIGHT + 54, shapes)


def ramp_of(signed: bool) -> tuple[str, ...]:
    return (DIVERGING if signed else SEQUENTIAL).light


def _curve(curve: Curve, across: Floats, span: tuple[float, float]) -> Iterator[str]:
    def placed(values: Floats) -> Floats:
        down = (span[1] - values) / (span[1] - span[0] or 1)
        return np.column_stack([across, 10 + _PLOT_HEIGHT * down])

    band = np.vstack([placed(curve.random[0]), placed(curve.random[2])[::-1]])
    yield f'<polygon points="{_points(band)}" fill="{QUIET}" opacity="0.3"/>'
    if curve.distance is not None:
        yield _line(placed(curve.distance), DISTANCE_COLOUR, 1.5)
    yield _line(placed(curve.explained), ACCENT, 3)


def _fitted(positions: Floats | None) -> Floats:
    assert positions is not None
    centred = (positions - (positions.min(axis=0) + positions.max(axis=0)) / 2) * (1, -1)
    scale = ((_SIZE - 2 * _MARGIN) / np.maximum(np.ptp(centred, axis=0), 1e-9)).min()
    return centred * scale + _SIZE / 2


def _spread_out(scores: Floats, rows: np.ndarray, count: int) -> Floats:
    shares = np.zeros(count)
    shares[rows] = scores / largest_magnitude([scores])
    return shares


def _colour(share: float, signed: bool) -> str:
    place = (share + 1) / 2 if signed else max(share, 0)
    return str(sample_colorscale(list(ramp_of(signed)), float(place))[0])


def _points(points: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _line(points: Floats, colour: str, width: float) -> str:
    return (
        f'<polyline points="{_points(points)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.1f}" stroke-linecap="round"/>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(height: int, shapes: list[str]) -> str:
    return f'<svg viewBox="0 0 {_SIZE[0]} {height}" role="img">{"".join(shapes)}</svg>'
