"""Charts of how training went."""

from collections.abc import Sequence

import numpy as np
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.text import shortened
from engine.graphs.arrays import Floats, Ints
from engine.training.run import Epoch, Objective

_HEADLINES = {"classes": "Accuracy", "multi-label": "Micro-F1", "regression": "RMSE"}
_MOST_CLASSES_WITH_COUNTS = 12
_LONGEST_TICK = 14


def curves(
    history: Sequence[Epoch], task: str, objective: Objective, best_epoch: int | None = None
) -> go.Figure:
    panels = {"Loss": "loss"}
    if history and history[0].train_score is not None:
        panels["AUC" if task == "link" else _HEADLINES[objective.kind]] = "score"
    figure = make_subplots(len(panels), 1, shared_xaxes=True, vertical_spacing=0.05)
    for row, (title, figure_name) in enumerate(panels.items(), start=1):
        for part, name, colour in (
            ("train", "training", QUIET),
            ("validation", "validation", ACCENT),
        ):
            values = [getattr(epoch, f"{part}_{figure_name}") for epoch in history]
            if any(value is not None for value in values):
                line = go.Scatter(x0=1, y=values, name=name, mode="lines", line_color=colour)
                figure.add_trace(line.update(showlegend=row == 1, legendgroup=name), row, 1)
        figure.update_yaxes(title_text=title, row=row)
    figure.update_xaxes(title_text="Epoch", row=len(panels))
    if best_epoch:
        figure.add_vline(best_epoch, line={"dash": "dot", "color": QUIET, "width": 1})
    return styled(figure, 440).update_layout(hovermode="x unified")


def confusion_matrix(truth: Ints, predicted: Ints, classes: Sequence[str]) -> go.Figure:
    """Rows are true classes. Shade shows the share of a row, so that small classes count too."""
    count = len(classes)
    counts = np.bincount(truth * count + predicted, minlength=count**2).reshape(count, count)
    names = [chart_text(name) for name in classes]
    cells = go.Heatmap(
        z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        zmin=0,
        zmax=1,
        text=counts,
        texttemplate="%{text}" if count <= _MOST_CLASSES_WITH_COUNTS else None,
        customdata=[[f"{true} taken for {guess}" for guess in names] for true in names],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
        colorscale=[[0, "rgba(95,107,224,0.06)"], [1, ACCENT]],
        colorbar={
            "tickformat": ".0%",
            "thickness": 8,
            "title": {"text": "of its row", "side": "right"},
        },
        xgap=2,
        ygap=2,
    )
    ticks = {
        "tickvals": list(range(count)),
        "ticktext": [chart_text(shortened(name, _LONGEST_TICK)) for name in classes],
    }
    figure = styled(go.Figure(cells), 270)
    figure.update_xaxes(title_text="Predicted", showgrid=False, zeroline=False, **ticks)
    return figure.update_yaxes(
        title_text="True", autorange="reversed", showgrid=False, zeroline=False, **ticks
    )


def predicted_against_true(truth: Floats, predicted: Floats) -> go.Figure:
    ends = [float(min(truth.min(), predicted.min())), float(max(truth.max(), predicted.max()))]
    figure = go.Figure(
        [
            go.Scatter(
                x=ends, y=ends, mode="lines", line={"color": QUIET, "dash": "dot"}, name="exact"
            ),
            go.Scatter(
                x=truth, y=predicted, mode="markers", marker_color=ACCENT, opacity=0.7, name="items"
            ),
        ]
    )
    return styled(figure, 270).update_layout(xaxis_title="True", yaxis_title="Predicted")
