"""A comparison's results as a table, a plot, and a picture of where two models disagree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from plotly import graph_objects as go

from engine.figures.charts import QUIET, chart_text, styled
from engine.figures.palette import ByClass, BySign, class_colours
from engine.figures.predictions import Predictions, label_scene, say_prediction
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.tables import METRIC_TITLES, say_score
from engine.graphs.arrays import Bools
from engine.graphs.record import Graph
from engine.graphs.table import Texts
from engine.training.compare import BASELINE_MODEL, Result


def result_frame(results: Sequence[Result]) -> pd.DataFrame:
    metric = results[0].metric
    return pd.DataFrame(
        {
            "Model": result.name,
            f"Test {METRIC_TITLES[metric]}": say_score(metric, result.mean)
            + (f" ± {say_score(metric, result.std)}" if len(result.outcomes) > 1 else ""),
            "Validation": ""
            if result.validation_mean is None
            else say_score(metric, result.validation_mean),
            "Seeds": len(result.outcomes),
            "Time": f"{result.seconds:.1f} s",
        }
        for result in results
    )


def spread_plot(results: Sequence[Result], swept_option: str | None) -> go.Figure:
    """Each seed is a dot; the bar is the mean and one standard deviation."""
    figure = go.Figure()
    drawn = [one for one in results if swept_option is None or one.swept is not None]
    models = list(dict.fromkeys(result.model for result in drawn))
    for model, colour in zip(models, class_colours(len(models)), strict=True):
        own = [result for result in drawn if result.model == model]
        places = [chart_text(str(one.swept)) if swept_option else model for one in own]
        figure.add_scatter(
            x=[place for place, one in zip(places, own, strict=True) for _ in one.scores],
            y=[score for one in own for score in one.scores],
            mode="markers",
            marker={"color": colour, "size": 6, "opacity": 0.4},
            name=model,
            showlegend=False,
        )
        figure.add_scatter(
            x=places,
            y=[one.mean for one in own],
            error_y={"array": [one.std for one in own], "thickness": 1.5},
            marker={"color": colour, "size": 11, "symbol": "diamond"},
            name=model,
            showlegend=swept_option is not None,
        )
    for result in results:
        if result.swept is None and (swept_option or result.model == BASELINE_MODEL):
            name = "features only" if result.model == BASELINE_MODEL else result.model
            figure.add_hline(
                result.mean,
                line={"dash": "dot", "color": QUIET},
                annotation={"text": name, "x": 0, "xanchor": "left"},
            )
    figure.update_xaxes(type="category", title_text=swept_option)
    return styled(figure, 260).update_yaxes(title_text=f"Test {METRIC_TITLES[results[0].metric]}")


def disagreements(first: Predictions, second: Predictions) -> Bools:
    """For each item, whether the two choose differently. Values differ by half a spread or more."""
    objective = first.objective
    if objective.kind == "classes":
        return first.values.argmax(axis=1) != second.values.argmax(axis=1)
    if objective.kind == "multi-label":
        return ((first.values > 0.5) != (second.values > 0.5)).any(axis=1)
    return np.abs(first.values - second.values)[:, 0] > objective.spread / 2


def disagreement_scene(
    graph: Graph, names: tuple[str, str], pair: tuple[Predictions, Predictions]
) -> Scene:
    """Items on which the two agree fade; the others show both answers in their tooltip."""
    first, second = pair
    if first.task == "graph":
        answers = (say_prediction(one.objective, one.values[0]) for one in pair)
        caption = " · ".join(
            f"{name}: {answer}" for name, answer in zip(names, answers, strict=True)
        )
        return replace(label_scene(graph), caption=caption)
    differ = disagreements(first, second)
    caption = f"{names[0]} and {names[1]} disagree on {differ.sum():,} of {len(differ):,}"
    details = tuple(
        Texts(name, tuple(say_prediction(one.objective, row) for row in one.values))
        for name, one in zip(names, pair, strict=True)
    )
    opacity = np.where(differ, 1.0, 0.22 if differ.any() else 1.0)
    if first.task in ("edge", "link"):
        edges = EdgeStyle(glow=differ * 1.0, width=np.where(differ, 3.0, 1.0), opacity=opacity)
        return replace(label_scene(graph), edges=edges, edge_details=details, caption=caption)
    nodes = NodeStyle(size=np.where(differ, 1.5, 0.85), opacity=opacity)
    if first.objective.kind == "classes":
        fill, ring = (
            ByClass(name, one.values.argmax(axis=1), one.objective.names)
            for name, one in zip(names, pair, strict=True)
        )
        nodes = replace(nodes, fill=fill, ring=ring)
    else:
        difference = (first.values - second.values).sum(axis=1)
        nodes = replace(nodes, fill=BySign(f"{names[0]} − {names[1]}", difference))
    return Scene(graph, nodes, node_details=details, caption=caption)
