"""A small picture of one graph, as SVG that reads on a light and on a dark page."""

import html
from collections.abc import Iterator

import numpy as np

from engine.figures.charts import ACCENT
from engine.figures.palette import class_colours
from engine.graphs.arrays import Floats
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from engine.graphs.table import Categories

WIDTH, HEIGHT = 130, 84
MOST_NODES, MOST_EDGES = 300, 2_000
_MARGIN = 7
_LONGEST_EDGE = 17
_INK = "#858ba0"
_ELEMENTS = {"N": "#4a7df0", "O": "#e5483c", "S": "#c79a12", "P": "#e5852c"}
_HALOGENS, _HALOGEN_GREEN = ("F", "Cl", "Br", "I"), "#22a565"
_BOND_LINES = {"double": (-1, 1), "triple": (-2, 0, 2), "aromatic": (-1, 1)}


def thumbnail(graph: Graph, longest_edge: float = _LONGEST_EDGE) -> str:
    if graph.node_count > MOST_NODES or graph.edge_count > MOST_EDGES or not graph.node_count:
        shapes = [_text((WIDTH / 2, HEIGHT / 2), f"{graph.node_count:,} nodes", _INK, 13)]
    else:
        points, edge_length = _fitted(graph, longest_edge)
        shapes = list((_molecule if graph.molecular else _network)(graph, points, edge_length))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        f'stroke-linecap="round" font-family="sans-serif">{"".join(shapes)}</svg>'
    )


def _fitted(graph: Graph, longest_edge: float) -> tuple[Floats, float]:
    """Points within the picture, and the length of a typical edge there."""
    positions = with_positions(graph).positions
    assert positions is not None
    points = (positions - (positions.min(axis=0) + positions.max(axis=0)) / 2) * (1, -1)
    size = np.array([WIDTH, HEIGHT])
    lengths = np.linalg.norm(points[graph.edges[0]] - points[graph.edges[1]], axis=1)
    typical = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
    room = (size - 2 * _MARGIN) / np.maximum(np.ptp(points, axis=0), 1e-9)
    scale = min(*room, longest_edge / typical)
    return points * scale + size / 2, typical * scale


def _network(graph: Graph, points: Floats, edge_length: float) -> Iterator[str]:
    for source, target in graph.edges.T:
        yield _line(points[source], points[target], 0.7)
    radius = np.clip(edge_length / 4, 1.2, 3.2)
    for (x, y), colour in zip(points, _node_colours(graph), strict=True):
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{colour}"/>'


def _node_colours(graph: Graph) -> list[str]:
    label = graph.node_table.label_column
    if not isinstance(label, Categories):
        return [ACCENT] * graph.node_count
    colours = (*class_colours(len(label.categories)), _INK)
    return [colours[code] for code in label.codes]


def _molecule(graph: Graph, points: Floats, bond_length: float) -> Iterator[str]:
    """A skeletal formula: carbons are corners, and bonds stop short of the other atoms."""
    symbols = graph.display_names
    written = (np.array(symbols) != "C") | (graph.degrees == 0)
    font_size = float(np.clip(bond_length * 0.8, 5, 11))
    for (source, target), order in zip(graph.edges.T, graph.types_or_blanks.texts, strict=True):
        along = points[target] - points[source]
        along = along / (np.linalg.norm(along) or 1)
        gap = along * font_size * 0.5
        start, end = points[source] + gap * written[source], points[target] - gap * written[target]
        for offset in _BOND_LINES.get(order, (0,)):
            aside = np.array([-along[1], along[0]]) * offset * bond_length * 0.085
            yield _line(start + aside, end + aside, 1, dashed=order == "aromatic" and offset > 0)
    for row in np.flatnonzero(written):
        symbol = symbols[row]
        colour = _HALOGEN_GREEN if symbol in _HALOGENS else _ELEMENTS.get(symbol, _INK)
        yield _text(tuple(points[row]), symbol, colour, font_size)


def _line(start: Floats, end: Floats, width: float, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="1 2.2"' if dashed else ""
    return (
        f'<path d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}" '
        f'stroke="{_INK}" stroke-width="{width}"{dashes}/>'
    )


def _text(point: tuple[float, ...], text: str, colour: str, size: float) -> str:
    return (
        f'<text x="{point[0]:.1f}" y="{point[1]:.1f}" fill="{colour}" font-size="{size:.1f}" '
        f'font-weight="600" text-anchor="middle" dy="0.35em">{html.escape(text)}</text>'
    )
