"""Degrees, classes and adjacency at a glance."""

from collections.abc import Mapping

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.palette import class_colours
from engine.graphs.record import Graph
from engine.graphs.statistics import degree_distribution

CHART_HEIGHT = 150
LARGEST_MATRIX = 150
_HIGHEST_BAR_DEGREE = 40
_MOST_CLASSES = 8
_LONGEST_NAME = 16


def degree_chart(graph: Graph) -> go.Figure:
    """Bars; or where hubs would squeeze them, points on logarithmic axes."""
    degrees, counts = degree_distribution(graph)
    hover = "degree %{x}: %{y:,} nodes<extra></extra>"
    if degrees.max(initial=0) <= _HIGHEST_BAR_DEGREE:
        figure = go.Figure(
            go.Bar(x=degrees, y=counts, width=0.8, marker_color=ACCENT, hovertemplate=hover)
        )
        figure.update_xaxes(dtick=1 if np.ptp(np.append(degrees, degrees[:1])) < 8 else None)
        figure.update_yaxes(dtick=1 if counts.max(initial=0) < 5 else None)
    else:
        marker = {"color": ACCENT, "size": 5}
        points = go.Scatter(x=degrees, y=counts, mode="markers", marker=marker, hovertemplate=hover)
        figure = go.Figure(points)
        figure.update_xaxes(type="log", dtick=1).update_yaxes(type="log", dtick=1)
    return _small(figure)


def class_chart(balance: Mapping[str, int]) -> go.Figure:
    """A bar for each class in the canvas's colours. The smallest of many share one."""
    names, counts = list(balance), list(balance.values())
    bars = list(zip(names, counts, class_colours(len(names)), strict=True))
    if len(bars) > _MOST_CLASSES:
        bars.sort(key=lambda bar: -bar[1])
        rest = bars[_MOST_CLASSES - 1 :]
        others = (f"{len(rest)} others", sum(count for _, count, _ in rest), QUIET)
        bars = [*bars[: _MOST_CLASSES - 1], others]
    titles, sizes, colours = zip(*bars, strict=True)
    places = list(range(len(bars)))
    figure = go.Figure(
        go.Bar(
            x=sizes,
            y=places,
            orientation="h",
            width=min(0.75, 0.16 * len(bars)),
            marker_color=colours,
            text=[f"{size:,}" for size in sizes],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hovertext=[chart_text(title) for title in titles],
            hoverinfo="text",
        )
    )
    ticks = [chart_text(_shortened(title)) for title in titles]
    figure.update_yaxes(tickvals=places, ticktext=ticks, range=[len(bars) - 0.5, -0.5])
    figure.update_xaxes(visible=False, range=[0, max(*sizes, 1) * 1.4])
    return _small(figure)


def adjacency_chart(graph: Graph) -> go.Figure:
    """Rows are sources and columns are targets, in the order in which the nodes are stored."""
    matrix = np.zeros((graph.node_count, graph.node_count), dtype=np.int8)
    matrix[tuple(graph.arcs[0])] = 1
    scale = [(0, "rgba(154,160,180,0.16)"), (1, ACCENT)]
    figure = go.Figure(
        go.Heatmap(z=matrix, zmin=0, zmax=1, colorscale=scale, showscale=False, hoverinfo="skip")
    )
    figure.update_xaxes(visible=False, constrain="domain")
    figure.update_yaxes(visible=False, autorange="reversed", scaleanchor="x", constrain="domain")
    return _small(figure)


def _small(figure: go.Figure) -> go.Figure:
    ticks = {"tickfont_size": 11, "fixedrange": True}
    return styled(figure.update_xaxes(**ticks).update_yaxes(**ticks), CHART_HEIGHT)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1].rstrip() + "…"
