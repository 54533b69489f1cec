"""Charts of the evidence: curves, a surrogate's fit, and agreement between methods."""

from collections.abc import Mapping

import numpy as np
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from engine.explain.checks.evidence import Curve, Trial
from engine.explain.checks.ranking import overlap
from engine.explain.result import Fit
from engine.figures.charts import ACCENT, QUIET, styled
from engine.figures.palette import HUES
from engine.graphs.arrays import Floats
from engine.training.run import Objective

DISTANCE_COLOUR = HUES[1]
_BAND = "rgba(154, 160, 180, 0.28)"


def curves_chart(trial: Trial, objective: Objective, parts: str) -> go.Figure:
    """Sizes are spaced evenly, since they grow by a constant factor."""
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    sizes = [f"{size:,}" for size in trial.sizes.tolist()]
    for column, (curve, verb) in enumerate(
        ((trial.deletion, "deleted"), (trial.insertion, "kept"))
    ):
        for trace in _curve_traces(curve, sizes):
            figure.add_trace(
                trace.update(showlegend=bool(trace.name and not column)), 1, column + 1
            )
        figure.update_xaxes(title=f"Top {parts} {verb}", row=1, col=column + 1)
    figure.update_xaxes(
        type="category", tickangle=0, title_standoff=4, range=(-0.2, len(sizes) - 0.8)
    )
    if objective.kind != "regression":
        figure.update_yaxes(tickformat=".3~%", hoverformat=".1%")
    return styled(figure, 215).update_layout(hovermode="x", legend_traceorder="reversed")


def _curve_traces(curve: Curve, sizes: list[str]) -> list[go.Scatter]:
    def line(values: Floats, name: str, **look: object) -> go.Scatter:
        return go.Scatter(x=sizes, y=values, name=name, mode="lines").update(**look)

    low, middle, high = curve.random
    edge = {"line_width": 0, "hoverinfo": "skip"}
    traces = [
        line(low, "", **edge),
        line(high, "random, 90% band", fill="tonexty", fillcolor=_BAND, **edge),
        line(middle, "", line={"color": QUIET, "width": 1}, hoverinfo="skip"),
    ]
    if curve.distance is not None:
        look = {"color": DISTANCE_COLOUR, "width": 2, "dash": "dot"}
        traces.append(line(curve.distance, "distance", line=look))
    return [*traces, line(curve.explained, "this method", line={"color": ACCENT, "width": 3})]


def fit_chart(fit: Fit) -> go.Figure:
    marker = {"color": ACCENT, "size": 5, "opacity": 0.5}
    figure = go.Figure(go.Scatter(x=fit.observed, y=fit.fitted, mode="markers", marker=marker))
    return styled(figure, 190).update_layout(xaxis_title="The model", yaxis_title="The surrogate")


def agreement_chart(merits: Mapping[str, Floats], top: int) -> go.Figure:
    """For each pair of methods, the share of their top edges that they have in common."""
    titles = list(merits)
    shares = [[overlap(merits[one], merits[other], top) for other in titles] for one in titles]
    heat = go.Heatmap(
        z=shares,
        x=titles,
        y=titles,
        zmin=0,
        zmax=1,
        colorscale=[(0, "rgba(95, 107, 224, 0.06)"), (1, "rgba(95, 107, 224, 0.55)")],
        showscale=False,
        hoverinfo="skip",
        xgap=3,
        ygap=3,
    )
    figure = styled(go.Figure(heat), 50 + 32 * len(titles))
    # A heat map's own text ignores the theme's colour.
    for (row, column), share in np.ndenumerate(shares):
        figure.add_annotation(x=column, y=row, text=f"{share:.0%}", showarrow=False)
    wrapped = [title.replace(" ", "<br>", 1) for title in titles]
    figure.update_xaxes(tickvals=titles, ticktext=wrapped, tickangle=0, tickfont_size=11)
    return figure.update_yaxes(autorange="reversed", showgrid=False)
