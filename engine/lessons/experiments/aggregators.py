"""What sum, mean, max and variance make of the same neighbourhoods."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from plotly import graph_objects as go

from engine.errors import UserError
from engine.figures.animation import Animation, Arcs, Pin, Step
from engine.figures.charts import styled
from engine.figures.heatmaps import ticks
from engine.figures.palette import HUES
from engine.figures.predictions import label_scene
from engine.figures.scene import Scene
from engine.figures.spectrum.piece import View
from engine.figures.style import EdgeStyle
from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.graphs.table import Categories

AGGREGATORS: dict[str, Callable[[Floats], float]] = {
    "Sum": np.sum,
    "Mean": np.mean,
    "Max": np.max,
    "Variance": np.var,
}
_MOST_RECEIVERS = 12
_HOW = (
    f"Give the senders numbers as their labels, and leave 1 to {_MOST_RECEIVERS} of their "
    "neighbours without: edges=P-a,P-b&labels=a:1,b:3."
)


def values_of(graph: Graph) -> Floats:
    """The labels, read as numbers. A receiver has none."""
    label = graph.node_table.label_column
    if not isinstance(label, Categories):
        raise UserError(_HOW)
    try:
        return np.array([float(text or "nan") for text in label.texts])
    except ValueError:
        raise UserError(_HOW) from None


def inboxes(graph: Graph) -> dict[int, Floats]:
    """By each receiver's row, the numbers that reach it."""
    values, (source, target) = values_of(graph), graph.arcs[0]
    sent = np.isfinite(values[source]) & np.isnan(values[target])
    receivers = np.unique(target[sent]).tolist()
    if not 0 < len(receivers) <= _MOST_RECEIVERS:
        raise UserError(_HOW)
    return {row: np.sort(values[source[sent & (target == row)]]) for row in receivers}


def aggregate(graph: Graph, aggregator: str, node: str) -> float:
    inbox = inboxes(graph).get(graph.node_row(node))
    if inbox is None or aggregator.capitalize() not in AGGREGATORS:
        raise UserError(f"Name one of {', '.join(AGGREGATORS)}, then a node with no label.")
    return float(AGGREGATORS[aggregator.capitalize()](inbox))


def senders_scene(graph: Graph) -> Scene:
    """Each sender shows its number in place of its id."""
    values = values_of(graph)
    names = tuple(
        name if np.isnan(value) else f"{value:g}"
        for name, value in zip(graph.display_names, values, strict=True)
    )
    nodes = replace(label_scene(graph).nodes, size=np.where(np.isnan(values), 1.5, 1.2))
    return Scene(replace(graph, node_names=names), nodes)


def aggregators_view(graph: Graph) -> View:
    scene, found = senders_scene(graph), inboxes(graph)
    results = np.array([[one(inbox) for one in AGGREGATORS.values()] for inbox in found.values()])
    collides = np.isclose(results[:, None], results[None]).sum(axis=1) > 1
    source, target = graph.arcs[0]
    pulses = Arcs(*(ends[np.isin(target, list(found))] for ends in (source, target)))
    steps = tuple(
        Step(
            f"{name}: {'alike' if alike.any() else 'told apart'}",
            2.0,
            scene.nodes,
            EdgeStyle(),
            pulses,
            pins=tuple(
                Pin(row, f"{name.lower()} {value:.3g}")
                for row, value in zip(found, column, strict=True)
            ),
        )
        for name, column, alike in zip(AGGREGATORS, results.T, collides.T, strict=True)
    )
    blind = [name.lower() for name, one in zip(AGGREGATORS, collides.T, strict=True) if one.any()]
    names = [
        f"{graph.display_names[row]}: {', '.join(f'{one:g}' for one in inbox)}"
        for row, inbox in found.items()
    ]
    return View(
        replace(scene, animation=Animation(steps)),
        _table(results, collides * 1.0, names),
        "A lit cell holds the same number as another in its column. No later layer can part them.",
        f"Blind to a difference here: {', '.join(blind) or 'none of the four'}.",
    )


def _table(results: Floats, lit: Floats, names: list[str]) -> go.Figure:
    cells = go.Heatmap(
        z=lit,
        zmin=0,
        zmax=1,
        colorscale=["#dfe2ee", HUES[1]],
        text=np.char.mod("%.3g", results),
        texttemplate="%{text}",
        textfont={"size": 16, "color": "#1d2130"},
        showscale=False,
        hoverinfo="skip",
        xgap=3,
        ygap=3,
    )
    bare = {"showgrid": False, "zeroline": False}
    figure = go.Figure(cells).update_xaxes(side="top", **bare, **ticks(list(AGGREGATORS)))
    figure.update_yaxes(autorange="reversed", **bare, **ticks(names))
    return styled(figure, 40 + 48 * len(names))
