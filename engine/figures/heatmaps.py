"""A small matrix with named rows and columns."""

from collections.abc import Sequence

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, chart_text, styled
from engine.figures.excerpt import nearest_first
from engine.figures.palette import DIVERGING, HUES
from engine.figures.text import shortened
from engine.figures.wire import Json
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph

_MOST_NODES = 40
_NODES_OF_A_PART = 24
_MOST_CELLS_WITH_FIGURES = 130
_LONGEST_TICK = 18
_BLANK = "rgba(128,134,170,0.08)"
# Steep near zero, where most of a Laplacian's entries lie.
_UNSIGNED = [[0, _BLANK], [0.25, "rgba(95,107,224,0.5)"], [1, ACCENT]]
_UNDER_FIGURES = ("#e4e6fb", "#aab1f0", "#3b46b8")
_SIGNED = [
    [0, DIVERGING.light[0]],
    [0.42, DIVERGING.light[1]],
    [0.5, _BLANK],
    [0.58, DIVERGING.light[3]],
    [1, DIVERGING.light[4]],
]


def matrix_rows(graph: Graph, centre: int) -> Ints:
    """All of a small graph's nodes, or as many as stay legible round this one."""
    if graph.node_count <= _MOST_NODES:
        return np.arange(graph.node_count)
    return nearest_first(graph, centre)[:_NODES_OF_A_PART]


def node_matrix(values: Floats, names: Sequence[str], phrase: str, marked: int) -> go.Figure:
    """`marked` is the row to outline."""
    figure = styled(heatmap(values, names, names, phrase), 385)
    outline = {"color": HUES[1], "width": 1.5}
    figure.add_shape(x0=-0.5, x1=len(names) - 0.5, y0=marked - 0.5, y1=marked + 0.5, line=outline)
    return figure.update_xaxes(tickfont_size=10).update_yaxes(tickfont_size=10)


def heatmap(values: Floats, rows: Sequence[str], columns: Sequence[str], phrase: str) -> go.Figure:
    """`phrase` takes a row's name and a column's, for the tooltip."""
    limit = float(np.abs(values).max(initial=0)) or 1.0
    signed = bool((values < 0).any())
    cells = go.Heatmap(
        z=values,
        zmin=-limit * signed,
        zmax=limit,
        colorscale=_SIGNED if signed else _UNSIGNED,
        customdata=[[chart_text(phrase % (row, column)) for column in columns] for row in rows],
        hovertemplate="%{customdata}: %{z:.4g}<extra></extra>",
        colorbar={"thickness": 8, "outlinewidth": 0},
        xgap=1,
        ygap=1,
    )
    bare = {"showgrid": False, "zeroline": False}
    layout: Json = {
        "xaxis": bare | ticks(columns),
        "yaxis": bare | ticks(rows) | {"autorange": "reversed"},
    }
    if values.size <= _MOST_CELLS_WITH_FIGURES:
        # Plotly picks each figure's ink by its cell's colour, which must then be opaque.
        cells.update(
            z=np.where(values == 0, np.nan, values),
            colorscale=DIVERGING.light if signed else _UNDER_FIGURES,
            text=np.where(values == 0, "", np.char.replace(np.char.mod("%.2g", values), "-", "−")),
            texttemplate="%{text}",
            hoverongaps=False,
        )
        layout["plot_bgcolor"] = _BLANK
    return go.Figure(cells, layout)


def ticks(names: Sequence[str]) -> dict[str, object]:
    return {"tickvals": list(range(len(names))), "ticktext": [tick(name) for name in names]}


def tick(name: str) -> str:
    return chart_text(shortened(name, _LONGEST_TICK))
