"""Colour refinement: the test of Weisfeiler and Lehman, which bounds what message passing sees."""

import numpy as np
from plotly import graph_objects as go

from engine.errors import UserError
from engine.figures.animation import Animation, Arcs, Step
from engine.figures.charts import styled
from engine.figures.heatmaps import tick
from engine.figures.palette import ByClass, class_colours
from engine.figures.scene import Scene
from engine.figures.spectrum.piece import View
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.graphs.statistics import component_labels

_MOST_NODES = 150


def refine(graph: Graph, marked: int | None = None) -> list[Ints]:
    """Each node's colour, from the start until a round has split none. One may start apart."""
    if not 0 < graph.node_count <= _MOST_NODES:
        raise UserError(f"Colours are refined on graphs of 1 to {_MOST_NODES} nodes.")
    rows, (source, target) = np.arange(graph.node_count), graph.arcs[0]
    history: list[Ints] = [np.unique(rows == marked, return_inverse=True)[1]]
    while len(history) < 2 or history[-1].max() > history[-2].max():
        colours = history[-1]
        heard = np.zeros((len(rows), colours.max() + 1), dtype=np.int64)
        np.add.at(heard, (target, colours[source]), 1)
        views = np.column_stack([colours, heard])
        history.append(np.unique(views, axis=0, return_inverse=True)[1].ravel())
    return history


def colours_view(graph: Graph, marked: int | None) -> View:
    history = refine(graph, marked)
    count = int(history[-1].max()) + 1
    names = tuple(str(colour + 1) for colour in range(count))
    steps = tuple(
        Step(
            _caption(done, int(colours.max()) + 1, done == len(history) - 1),
            1.6,
            NodeStyle(fill=ByClass("Colour", colours, names)),
            EdgeStyle(),
            Arcs(*graph.arcs[0]) if done else None,
        )
        for done, colours in enumerate(history)
    )
    settled = NodeStyle(fill=ByClass("Colour", history[-1], names))
    note = (
        "In each round, two nodes keep the same colour only if their neighbours’ colours match, "
        "counts included. The drawing tools work here: add an edge, and the colours follow."
    )
    return View(
        Scene(graph, settled, animation=Animation(steps)),
        _census(graph, history[-1], count),
        note,
        f"The test ends with {_colours(count)} for {graph.node_count} nodes.",
    )


def _caption(done: int, count: int, is_last: bool) -> str:
    if is_last:
        return f"Round {done} splits no colour, so no later round will"
    return f"{f'Round {done}' if done else 'At the start'}: {_colours(count)}"


def _colours(count: int) -> str:
    return f"{count} colour{'s' * (count != 1)}"


def _census(graph: Graph, colours: Ints, count: int) -> go.Figure:
    """How many nodes of each colour each component has."""
    _, firsts, component = np.unique(component_labels(graph), True, True)
    parts = [f"with {tick(graph.display_names[row])}" for row in firsts]
    figure = go.Figure()
    for colour, paint in enumerate(class_colours(count)):
        sizes = np.bincount(component[colours == colour], minlength=len(parts))
        figure.add_bar(
            x=sizes, y=parts, orientation="h", marker_color=paint, name=f"colour {colour + 1}"
        )
    figure.update_xaxes(title_text="Nodes of each colour", tickformat="d")
    figure.update_yaxes(title_text="Component", autorange="reversed", type="category")
    return styled(figure, 90 + 36 * min(len(parts), 8)).update_layout(
        barmode="stack", showlegend=False
    )
