"""The charts beside the canvas on the Attention page."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, QUIET, styled
from engine.figures.heatmaps import heatmap, tick, ticks
from engine.figures.palette import HUES, class_colours
from engine.graphs.arrays import Floats, Ints
from engine.tracing.attention import Attention

MOST_SENDERS = 14
ALL_BUT_UNIFORM = 0.98
"""The share of the greatest entropy from which a head is said to be all but uniform."""
_MOST_LINES = 8
_RIM = {"width": 1.2, "color": "white"}
"""Keeps a marker visible on a bar."""


def weights_beside_fixed(arcs: Attention, head: int | None, names: Sequence[str]) -> go.Figure:
    weights = arcs.of_head(head)
    shown = _strongest(weights)
    figure = _bars(weights[shown], [names[arc] for arc in shown], "attention")
    for name, values, symbol, colour in (
        ("uniform", arcs.uniform, "line-ns-open", HUES[1]),
        ("GCN’s coefficient", arcs.fixed, "diamond", HUES[2]),
    ):
        size, line = (16, {"width": 3}) if name == "uniform" else (11, _RIM)
        marker = {"symbol": symbol, "color": colour, "size": size, "line": line}
        figure.add_scatter(x=values[shown], mode="markers", name=name, marker=marker)
    figure.update_traces(hovertemplate="%{x:.4f}")
    return figure.update_layout(hovermode="y unified", showlegend=True)


def shares(values: Floats, names: Sequence[str]) -> go.Figure:
    figure = _bars(values, names, "share").update_traces(hovertemplate="%{x:.2%}<extra></extra>")
    return figure.update_xaxes(tickformat=".0%")


def heads_side_by_side(arcs: Attention, names: Sequence[str]) -> go.Figure:
    shown = _strongest(arcs.of_head(None))
    heads = [str(head + 1) for head in range(arcs.heads)]
    figure = heatmap(arcs.weights[shown], [names[arc] for arc in shown], heads, "%s in head %s")
    return styled(figure, 70 + 25 * len(shown)).update_xaxes(title_text="Head")


def evenness_by_head(evenness: Floats) -> go.Figure:
    """The bar is the mean over nodes, and the whisker spans their middle 80%."""
    mean, (low, high) = evenness.mean(axis=0), np.quantile(evenness, [0.1, 0.9], axis=0)
    whiskers = {"array": (high - mean).clip(0), "arrayminus": (mean - low).clip(0), "color": QUIET}
    bars = go.Bar(
        x0=1,
        y=mean,
        error_y=whiskers,
        marker_color=ACCENT,
        width=0.6,
        hovertemplate="Head %{x}: %{y:.1%}<extra></extra>",
    )
    figure = go.Figure(bars).update_xaxes(title_text="Head", dtick=1, range=[0.3, len(mean) + 0.7])
    figure.update_yaxes(title_text="Entropy, of uniform’s", tickformat=".0%", range=[0, 1.03])
    return styled(figure, 250)


def say_evenness(evenness: Floats) -> str:
    if not len(evenness):
        return "No node has more than one sender, so attention has nothing to choose between."
    mean = evenness.mean(axis=0)
    flat = [str(head + 1) for head in np.flatnonzero(mean >= ALL_BUT_UNIFORM)]
    if len(flat) == len(mean):
        who = "Every head of this layer" if len(flat) > 1 else "This layer’s head"
        return f"{who} is all but uniform: it averages its senders, and singles none out."
    keenest = f"Head {mean.argmin() + 1} has {mean.min():.0%} of the entropy of uniform weights."
    if len(flat) > 1:
        return f"Heads {', '.join(flat[:-1])} and {flat[-1]} are all but uniform. {keenest}"
    return f"Head {flat[0]} is all but uniform. {keenest}" if flat else keenest


def weights_in_training(epochs: Sequence[int], weights: Floats, names: Sequence[str]) -> go.Figure:
    """Snapshots are evenly spaced along the axis, since most of the movement comes early."""
    figure = go.Figure()
    shown = _strongest(weights[-1])[:_MOST_LINES]
    for arc, colour in zip(shown, class_colours(len(shown)), strict=True):
        figure.add_scatter(
            x=[str(epoch) for epoch in epochs],
            y=weights[:, arc],
            name=tick(names[arc]),
            line_color=colour,
            mode="lines+markers",
            marker_size=4,
            hovertemplate="%{y:.3f}",
        )
    figure.add_hline(1 / weights.shape[1], line={"dash": "dot", "color": QUIET, "width": 1})
    figure.update_xaxes(title_text="Epoch", type="category")
    figure.update_yaxes(title_text="Weight", rangemode="nonnegative")
    return styled(figure, 330).update_layout(hovermode="x unified", showlegend=True)


def _strongest(weights: Floats) -> Ints:
    return np.argsort(-weights, kind="stable")[:MOST_SENDERS]


def _bars(values: Floats, names: Sequence[str], title: str) -> go.Figure:
    figure = go.Figure(go.Bar(x=values, orientation="h", name=title, marker_color=ACCENT))
    figure.update_yaxes(autorange="reversed", **ticks(names)).update_xaxes(showgrid=True)
    return styled(figure, 70 + min(34 * len(names), 280)).update_layout(bargap=0.35)
