"""Degrees, classes and adjacency at a glance."""

from collections.abc import Mapping

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, QUIET, styled
from engine.figures.palette import class_colours
from engine.figures.plain_charts import Bar, bar_rows, histogram, log_scatter
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.graphs.statistics import degree_distribution

_MATRIX_HEIGHT = 150
LARGEST_MATRIX = 150
_HIGHEST_BAR_DEGREE = 40
_MOST_CLASSES = 8


def degree_chart(graph: Graph) -> str:
    """As HTML: columns, or where hubs would squeeze them, points on logarithmic axes."""
    degrees, counts = degree_distribution(graph)
    draw = histogram
    if degrees[-1] > _HIGHEST_BAR_DEGREE:
        draw, degrees, counts = log_scatter, degrees[degrees > 0], counts[degrees > 0]
    pairs = zip(degrees.tolist(), counts.tolist(), strict=True)
    return draw(degrees, counts, [f"degree {one:,}: {counted(n, 'node')}" for one, n in pairs])


def class_chart(balance: Mapping[str, int]) -> str:
    """As HTML: a bar for each class in the canvas's colours. The smallest of many share one."""
    bars = list(zip(balance, balance.values(), class_colours(len(balance)), strict=True))
    if len(bars) > _MOST_CLASSES:
        bars.sort(key=lambda bar: -bar[1])
        rest = bars[_MOST_CLASSES - 1 :]
        others = (f"{len(rest)} others", sum(count for _, count, _ in rest), QUIET)
        bars = [*bars[: _MOST_CLASSES - 1], others]
    most = max(1, *(count for _, count, _ in bars))
    return bar_rows((name, [Bar(count / most, f"{count:,}", hue)]) for name, count, hue in bars)


def adjacency_chart(graph: Graph) -> go.Figure:
    """Rows are sources and columns are targets, in the order in which the nodes are stored."""
    matrix = np.zeros((graph.node_count, graph.node_count), dtype=np.int8)
    matrix[tuple(graph.arcs[0])] = 1
    scale = [(0, "rgba(154,160,180,0.16)"), (1, ACCENT)]
    figure = go.Figure(
        go.Heatmap(z=matrix, zmin=0, zmax=1, colorscale=scale, showscale=False, hoverinfo="skip")
    )
    figure.update_xaxes(visible=False, fixedrange=True, constrain="domain")
    figure.update_yaxes(
        visible=False, fixedrange=True, autorange="reversed", scaleanchor="x", constrain="domain"
    )
    return styled(figure, _MATRIX_HEIGHT)
