"""Each view of the Attention page: an animation, a chart, and a few words."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from plotly import graph_objects as go
from scipy import sparse

from engine.errors import UserError
from engine.figures.animation import Animation
from engine.figures.attention import charts, flows
from engine.figures.attention.subject import Subject
from engine.figures.heatmaps import matrix_rows, node_matrix
from engine.figures.scene import Scene
from engine.graphs.arrays import Ints
from engine.graphs.naming import node_name
from engine.graphs.readers.reading import counted
from engine.models.tensors import ADDED
from engine.tracing.attention import Attention, rollout

_SAME_SCORE = 1e-6
_WHOLE_UP_TO_NODES = 12


@dataclass(frozen=True, eq=False)
class View:
    animation: Animation
    chart: go.Figure | None
    note: str
    focus: Ints | None = None
    verdict: str = ""

    def on(self, scene: Scene) -> Scene:
        graph = scene.graph
        focus = None if graph.molecular or graph.node_count <= _WHOLE_UP_TO_NODES else self.focus
        return replace(scene, animation=self.animation, focus=focus)


def one_node(subject: Subject, layer: int, head: int | None) -> View:
    arcs = _heard(subject, layer)
    return View(
        flows.softmax_story(subject, layer, head or 0),
        charts.weights_beside_fixed(arcs, head or 0, subject.sender_names(arcs)),
        f"{_senders_shown(subject, arcs)} Uniform is one over their number. GCN’s coefficient is "
        "fixed by the degrees of both ends.",
        _focus(subject, arcs),
    )


def heads(subject: Subject, layer: int) -> View:
    arcs = _heard(subject, layer)
    return View(
        flows.head_by_head(subject, layer),
        charts.heads_side_by_side(arcs, subject.sender_names(arcs)),
        f"{_senders_shown(subject, arcs)} Each head shares out a weight of 1.",
        _focus(subject, arcs),
        charts.say_evenness(subject.layers[layer].evenness()),
    )


def whole_graph(subject: Subject, layer: int, head: int | None) -> View:
    evenness = subject.layers[layer].evenness()
    return View(
        flows.whole_graph(subject, layer, head),
        charts.evenness_by_head(evenness) if len(evenness) else None,
        "At 100% a node weighs all its senders alike; at 0% it hears only one. Bars are means "
        "over the nodes with several senders, and whiskers span the middle 80% of them.",
        verdict=charts.say_evenness(evenness),
    )


def across_layers(subject: Subject) -> View:
    _heard(subject, -1)
    graph = subject.graph
    paths = rollout(subject.layers, subject.row, graph.node_count)
    rows, shares = flows.shares_by_sender(paths[0])
    names = [node_name(graph, row) for row in rows[: charts.MOST_SENDERS].tolist()]
    return View(
        flows.across_layers(subject, paths),
        charts.shares(shares[: len(names)], names) if names else None,
        f"Where {subject.name}’s attention ends up: the heads’ mean weights, multiplied along "
        "every path through the layers. It shows where the model looks, not what decides it.",
        _focus(subject, *paths),
    )


def in_training(subject: Subject, layer: int, head: int | None) -> View:
    arcs, stages = _heard(subject, layer), subject.in_training()
    weights = np.stack([one.heard(layer).of_head(head) for one in stages.values()])
    return View(
        flows.epoch_by_epoch(subject, arcs, list(stages), weights),
        charts.weights_in_training(list(stages), weights, subject.sender_names(arcs)),
        f"How {subject.name}’s strongest weights moved. The dotted line is uniform. Drag the bar "
        "under the graph to go through the epochs.",
        _focus(subject, arcs),
    )


def matrix(subject: Subject, layer: int, head: int | None) -> View:
    graph, arcs = subject.graph, subject.layers[layer]
    note = "A row is one node’s attention to each sender, and sums to 1."
    rows = matrix_rows(graph, subject.row)
    if len(rows) < graph.node_count:
        note += f" These are the {len(rows)} nodes nearest to {subject.name}, a part of each row."
    inside = arcs.take(np.isin(arcs.sources, rows) & np.isin(arcs.targets, rows))
    entries = (inside.of_head(head), (inside.targets, inside.sources))
    weights = sparse.csr_array(entries, (graph.node_count,) * 2)[rows][:, rows].toarray()
    heard, names = subject.heard(layer), [node_name(graph, row) for row in rows.tolist()]
    return View(
        flows.one_head(subject, layer, head),
        node_matrix(weights, names, "%s attends to %s", rows.tolist().index(subject.row)),
        note,
        np.union1d(rows, _focus(subject, heard)),
    )


def _heard(subject: Subject, layer: int) -> Attention:
    arcs = subject.heard(layer)
    if not len(arcs.sources):
        raise UserError(f"No message reaches {subject.name}. Select a node that has a neighbour.")
    return arcs


def _focus(subject: Subject, *layers: Attention) -> Ints:
    rows = np.unique(np.concatenate([[subject.row], *(arcs.sources for arcs in layers)]))
    return rows[rows != ADDED]


def _senders_shown(subject: Subject, arcs: Attention) -> str:
    count = len(arcs.sources)
    if count > charts.MOST_SENDERS:
        return f"The strongest {charts.MOST_SENDERS} of {subject.name}’s {count:,} senders."
    if count > 1 and np.ptp(arcs.scores, axis=0).max() < _SAME_SCORE:
        return f"{subject.name}’s {count} senders look alike to this layer, and get equal scores."
    return f"{subject.name} has {counted(count, 'sender')}."
