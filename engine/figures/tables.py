"""Predictions as tables, under the user's own names."""

import numpy as np
import pandas as pd

from engine.figures.predictions import PART_NAMES, Predictions
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Column, Numbers, Vectors
from engine.training.run import Run

METRIC_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "auc": "AUC",
    "ap": "AP",
    "rmse": "RMSE",
    "mae": "MAE",
    "nmi": "NMI",
    "modularity": "Modularity",
}


def say_score(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric in ("accuracy", "macro_f1", "micro_f1") else f"{value:.3f}"


def score_frame(run: Run, title: str) -> pd.DataFrame:
    """The model's test scores beside its baselines', then its scores on the other parts."""
    rows = {f"{title}, test": run.test}
    rows |= {f"{baseline.name}, test": baseline.test for baseline in run.baselines}
    rows |= {f"{title}, validation": run.validation, f"{title}, training": run.train}
    return pd.DataFrame(
        {"": name}
        | {METRIC_TITLES[metric]: say_score(metric, value) for metric, value in scores.items()}
        for name, scores in rows.items()
        if scores
    ).fillna("")


def item_frame(graph: Graph, task: str) -> pd.DataFrame:
    """The columns that name each item of a task."""
    members = graph.members
    if task == "graph" and members:
        return pd.DataFrame({"graph": members.ids})
    ids = np.array(graph.node_ids, dtype=object)
    if task in ("edge", "link"):
        rows = graph.edges[0]
        frame = pd.DataFrame({"source": ids[rows], "target": ids[graph.edges[1]]})
        if task == "link" and graph.edge_types is not None:
            frame["type"] = graph.edge_types.texts
    else:
        rows = np.arange(graph.node_count)
        frame = pd.DataFrame(
            {"node": ids} | ({"name": graph.node_names} if graph.node_names else {})
        )
    if members:
        frame.insert(0, "graph", np.array(members.ids, dtype=object)[members.of_node[rows]])
    return frame


def prediction_frame(
    graph: Graph, predictions: Predictions, label: Column | None = None
) -> pd.DataFrame:
    """A row for each item: its names, the prediction, the truth if given, and each probability."""
    objective, values = predictions.objective, predictions.values
    frame = item_frame(graph, predictions.task)
    if objective.kind == "classes":
        frame["predicted"] = np.array(objective.names, dtype=object)[values.argmax(axis=1)]
    elif objective.kind == "regression":
        frame["predicted"] = values[:, 0]
    if isinstance(label, Categories | Numbers):
        frame["true"] = label.texts if isinstance(label, Categories) else label.values
    if predictions.split is not None:
        frame["split"] = np.array(list(PART_NAMES.values()), dtype=object)[predictions.split]
    if objective.kind == "regression":
        return frame
    return frame.join(pd.DataFrame(values, columns=[f"p({name})" for name in objective.names]))


def worst_errors(
    graph: Graph, predictions: Predictions, label: Column, most: int = 50
) -> pd.DataFrame:
    """The most confident wrong classes, or the values furthest off. Held-out items come first."""
    values = predictions.values
    if isinstance(label, Categories):
        measure, size = "confidence", values.max(axis=1)
        wrong = np.flatnonzero(label.known & (values.argmax(axis=1) != label.codes))
    elif isinstance(label, Numbers):
        measure, size = "error", np.abs(values[:, 0] - label.values)
        wrong = np.flatnonzero(label.known)
    else:
        assert isinstance(label, Vectors)
        measure, size = "wrong labels", ((values > 0.5) != label.matrix.toarray()).sum(axis=1)
        wrong = np.flatnonzero(size)
    assert predictions.split is not None
    rows = wrong[np.lexsort((-size[wrong], predictions.split[wrong] == Part.TRAIN))[:most]]
    frame = prediction_frame(graph, predictions, label).iloc[rows]
    shown = [name for name in frame.columns if not name.startswith("p(") and name != "split"]
    return frame[shown].assign(**{measure: size[rows]}, split=frame["split"])
