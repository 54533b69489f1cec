"""Charts of how training went."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.text import shortened
from engine.graphs.arrays import Floats, Ints
from engine.training.run import Epoch, Objective

_HEADLINES = {"classes": "Accuracy", "multi-label": "Micro-F1", "regression": "RMSE"}
_MOST_CLASSES_WITH_COUNTS = 12
_LONGEST_TICK = 14
_PARTS = {"train": ("training", QUIET), "validation": ("validation", ACCENT)}
_PANEL_GAP = 0.05
_FEW_EPOCHS = 10


def curves(
    history: Sequence[Epoch], task: str, objective: Objective, best_epoch: int | None = None
) -> go.Figure:
    panels = {"Loss": "loss"}
    if history and history[0].train_score is not None:
        panels["AUC" if task == "link" else _HEADLINES[objective.kind]] = "score"
    # Laid out by hand: it is redrawn during training, and `make_subplots` takes four times as long.
    layout: dict[str, Any] = {"hovermode": "x unified"}
    # Plotly would mark half epochs, and draw nothing for a line through one point.
    mode, tick_step = ("lines+markers", 1) if len(history) <= _FEW_EPOCHS else ("lines", None)
    lines, share = [], (1 + _PANEL_GAP) / len(panels)
    for row, (title, figure_name) in enumerate(panels.items()):
        axis, top = str(row + 1) if row else "", 1 - row * share
        layout[f"yaxis{axis}"] = {"title": title, "domain": [max(0, top - share + _PANEL_GAP), top]}
        layout["xaxis"] = {"title": "Epoch", "anchor": f"y{axis}", "dtick": tick_step}
        for part, (name, colour) in _PARTS.items():
            values = [getattr(epoch, f"{part}_{figure_name}") for epoch in history]
            if values and values[0] is not None:
                look = {"name": name, "legendgroup": name, "showlegend": row == 0}
                place = {"x0": 1, "y": np.array(values, dtype=float), "yaxis": f"y{axis}"}
                lines.append({"mode": mode, "line": {"color": colour}} | look | place)
    if best_epoch:
        span = {"x0": best_epoch, "x1": best_epoch, "yref": "paper", "y0": 0, "y1": 1}
        dotted = {"dash": "dot", "color": QUIET, "width": 1}
        layout["shapes"] = [{"type": "line", "line": dotted} | span]
    return styled(go.Figure(lines, layout), 440)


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
