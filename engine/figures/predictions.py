"""The standard picture of a graph: fill is the prediction, and the ring is the truth."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.figures.palette import ByAmount, ByClass, Colouring
from engine.figures.scene import Detail, Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import chance
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Column, Numbers, Vectors
from engine.training.run import Objective

PART_NAMES = {
    Part.UNUSED: "unused",
    Part.TRAIN: "training",
    Part.VALIDATION: "validation",
    Part.TEST: "test",
}
_MOST_LABELS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for each item of the task: each node, edge or graph."""

    task: str
    objective: Objective
    values: Floats
    split: Ints | None = None

    def take(self, rows: Ints) -> Predictions:
        split = None if self.split is None else self.split[rows]
        return replace(self, values=self.values[rows], split=split)

    def within(self, graph: Graph, member: str | None) -> Predictions:
        """Those for one graph of a collection."""
        if graph.members is None or member is None:
            return self
        row = graph.member_row(member)
        if self.task == "graph":
            return self.take(np.array([row]))
        inside = graph.members.of_node == row
        return self.take(
            np.flatnonzero(inside[graph.edges[0]] if self.task in ("edge", "link") else inside)
        )


def label_scene(graph: Graph) -> Scene:
    """Before there is a model, the label is the fill."""
    label = graph.node_table.label_column
    fill = _truth_colouring(label, graph.node_table.label or "")
    return Scene(graph, NodeStyle(fill=fill), caption=_true_member_label(graph))


def prediction_scene(graph: Graph, predictions: Predictions | None) -> Scene:
    """`graph` is one graph or one member, and `predictions` are those within it."""
    scene = label_scene(graph)
    if predictions is None or predictions.task == "link":
        return scene
    if predictions.task == "graph":
        verdict = f"Predicted: {say_prediction(predictions.objective, predictions.values[0])}"
        return replace(scene, caption=" · ".join(filter(None, [verdict, scene.caption])))
    colouring, details = _predicted_colouring(predictions), _details(predictions)
    if predictions.task == "edge":
        return replace(scene, edges=EdgeStyle(colour=colouring, width=2.0), edge_details=details)
    label = graph.node_table.label_column
    ring = _truth_colouring(label, "True")
    if isinstance(ring, ByAmount) and isinstance(colouring, ByAmount):
        both = np.concatenate([ring.values, colouring.values])
        span = (float(np.nanmin(both)), float(np.nanmax(both))) if len(both) else None
        ring, colouring = replace(ring, span=span), replace(colouring, span=span)
    return replace(scene, nodes=NodeStyle(fill=colouring, ring=ring), node_details=details)


def say_prediction(objective: Objective, values: Floats) -> str:
    """One item's prediction, in a few words."""
    if objective.kind == "regression":
        return f"{objective.names[0]} {values[0]:.3g}"
    if objective.kind == "classes":
        return f"{objective.names[int(values.argmax())]} ({chance(values.max())})"
    chosen = [objective.names[index] for index in np.argsort(-values) if values[index] > 0.5]
    more = len(chosen) - _MOST_LABELS_NAMED
    return (", ".join(chosen[:_MOST_LABELS_NAMED]) or "no label") + (
        f" and {more} more" * (more > 0)
    )


def _predicted_colouring(predictions: Predictions) -> Colouring:
    objective, values = predictions.objective, predictions.values
    if objective.kind == "classes":
        title = "Cluster" if predictions.task == "cluster" else "Predicted"
        return ByClass(title, values.argmax(axis=1), objective.names)
    if objective.kind == "multi-label":
        return ByAmount("Labels predicted", (values > 0.5).sum(axis=1))
    return ByAmount("Predicted", values[:, 0])


def _truth_colouring(label: Column | None, title: str) -> Colouring | None:
    match label:
        case Categories():
            return ByClass.of(label, title)
        case Numbers():
            return ByAmount(title, label.values)
        case Vectors():
            return ByAmount(f"{title}: number of labels", label.matrix.sum(axis=1))
    return None


def _details(predictions: Predictions) -> tuple[Detail, ...]:
    details: list[Detail] = []
    if predictions.objective.kind == "classes":
        details.append(Numbers("Confidence", predictions.values.max(axis=1).round(3)))
    if predictions.split is not None:
        details.append(Categories("Split", predictions.split, tuple(PART_NAMES.values())))
    return tuple(details)


def _true_member_label(graph: Graph) -> str:
    label = graph.members.table.label_column if graph.members else None
    if isinstance(label, Categories) and label.known[0]:
        return f"True: {label.texts[0]}"
    if isinstance(label, Numbers) and label.known[0]:
        return f"True: {label.values[0]:.3g}"
    return ""
