"""The leaderboard as a table, and a class's features as a chart."""

from collections.abc import Sequence

import pandas as pd
from plotly import graph_objects as go

from engine.explain.survey.drivers import Drivers
from engine.explain.survey.leaderboard import Standing
from engine.figures.charts import chart_text, styled
from engine.figures.palette import DIVERGING

_MOST_FEATURES = 8


def leaderboard_frame(rows: Sequence[Standing]) -> pd.DataFrame:
    """AUC is left out where no motif was planted."""
    frame = pd.DataFrame(
        [(row.method, row.plus, row.minus, row.auc, row.seconds, row.targets) for row in rows],
        columns=["Method", "Fidelity+", "Fidelity−", "AUC", "Seconds", "Targets"],
    )
    return frame if frame["AUC"].notna().any() else frame.drop(columns="AUC")


def features_chart(drivers: Drivers) -> go.Figure:
    shown = drivers.features[:_MOST_FEATURES]
    bars = go.Bar(
        x=[score for _, score in shown],
        y=[chart_text(name) for name, _ in shown],
        orientation="h",
        marker_color=[DIVERGING.light[-1 if score > 0 else 0] for _, score in shown],
        hovertemplate="%{x:.3g}<extra></extra>",
    )
    figure = styled(go.Figure(bars), 50 + 20 * max(len(shown), 4))
    figure.update_xaxes(title="Mean score", title_standoff=2)
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)
