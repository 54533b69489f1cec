"""All nodes exchange messages, layer by layer, and their states change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.figures.animation import Animation, Step
from engine.figures.messages.computation import Computation, Stage, compute, whole_pass
from engine.figures.messages.field import reach_note
from engine.figures.messages.heat import channel_labels, listed, parties, telling_channels
from engine.figures.messages.pulses import (
    MOST_PULSES,
    edge_states,
    global_readings,
    holds_edge_states,
    hosted,
    pulses_of,
)
from engine.figures.messages.subject import LAYERS_AT_ONCE, Subject
from engine.figures.messages.view import View
from engine.figures.palette import BySign
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.wire import Json
from engine.graphs.arrays import Floats, Ints
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.graphs.table import Categories
from engine.models.sparse import to_dense
from engine.tracing.states import by_node
from engine.tracing.traffic import traffic_of

_MOST_NODES = 5000
_MOST_EDGES = 60_000
_NODES_OF_A_LARGE_GRAPH = 100
_MOST_WITH_RINGS = 300
_ROWS_LISTED = 34
_CHANNELS_IN_ALL = 96
_ROUNDS_PLAYED = 3
_POWER_STEPS = 12


@dataclass(frozen=True, eq=False)
class _Film:
    """All that does not depend on the selected node."""

    rows: Ints
    stages: tuple[Stage, ...]
    tables: list[Floats]
    """The features, then each layer's output, for `rows`."""
    steps: list[Step]
    table_of_step: list[int]


def whole_model(subject: Subject) -> View:
    graph, note = subject.graph, "" if subject.passes_messages else reach_note(subject)
    if graph.node_count <= _MOST_NODES and graph.edge_count <= _MOST_EDGES:
        computation = whole_pass(subject.predictor, subject.member)
    else:
        rows = np.sort(subject.nearest(_NODES_OF_A_LARGE_GRAPH))
        computation = compute(subject.predictor, graph, rows)
        note = f"The graph is large, so this follows the {len(rows)} nodes nearest {subject.name}."
    if graph.hyperedges is not None and "hyperedges" in subject.predictor.architecture.uses:
        note = f"{note} A hyperedge’s messages are drawn at its most central member.".strip()
    film = _film(computation, subject.first_layer)
    steps = (*film.steps, Step(subject.verdict, 1.2))
    panel = _panel(subject, computation, film)
    # On small dots, the truth's ring would hide the state's colour.
    crowded = graph.node_count > _MOST_WITH_RINGS
    return View(Animation(steps, 0.45), panel, note=note, rule=subject.rule, repaints=crowded)


@lru_cache(maxsize=1)
def _film(computation: Computation, first_layer: int) -> _Film:
    field, stages = computation.field, computation.stages[first_layer:][:LAYERS_AT_ONCE]
    rows = field.inputs.graph.node_rows[field.anchors].numpy()
    features = to_dense(field.inputs.features)[field.anchors].numpy()
    outputs = (by_node(one.call.output, one.call.graph.node_rows, rows) for one in stages)
    tables, painter = [features, *(one.astype(float) for one in outputs)], _Painter(rows)
    steps, cues = [Step("Each node starts with its features", 1.2, painter.paint(features))], [0]
    for column, stage in enumerate(stages, start=1):
        for step in _layer_steps(computation.graph, stage, painter, tables[column]):
            steps.append(step)
            cues.append(column)
    return _Film(rows, stages, tables, steps, cues)


class _Painter:
    """Colours nodes by their states' first principal component, keeping its sign between layers."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows
        self.style = NodeStyle()
        self._scores = np.zeros(len(rows))

    def paint(self, states: Floats) -> NodeStyle:
        present = ~np.isnan(states[:, 0])
        scores = np.zeros(len(states))
        scores[present] = _main_component(states[present])
        self._scores = scores if scores @ self._scores >= 0 else -scores
        fill = BySign("State (first principal component)", self._scores[present], 1.0)
        self.style = NodeStyle(rows=self.rows[present], fill=fill)
        return self.style


def _main_component(states: Floats) -> Floats:
    """By power iteration, in units of two standard deviations."""
    centred = states - states.mean(axis=0)
    scores = centred @ centred[np.argmax((centred**2).sum(axis=1))]
    for _ in range(_POWER_STEPS):
        scores = centred @ (centred.T @ (scores / (np.linalg.norm(scores) or 1)))
    return np.clip(scores / (2 * scores.std() or 1), -1, 1)


def _layer_steps(graph: Graph, stage: Stage, painter: _Painter, outputs: Floats) -> Iterator[Step]:
    call, update = stage.call, stage.update_of(0)
    busiest = stage.update_of(stage.busiest_slot) if call.exchanges else update
    readout, edges = global_readings(update), EdgeStyle(rows=np.empty(0, dtype=int))
    if holds_edge_states(busiest):
        edges = edge_states(stage, np.arange(call.graph.arc_count))
        caption = f"{stage.title} · Each edge holds a state, from which its message comes"
        yield Step(caption, 1.5, painter.style, edges, readout=readout[:1])
    for index, exchange in enumerate(call.exchanges[:_ROUNDS_PLAYED]):
        traffic = hosted(traffic_of(call, exchange), graph)
        caption = f"{stage.title} · {counted(len(traffic.sizes), 'message')}"
        if call.layer.step_names:
            caption += f", {call.layer.step_names[index]}"
        elif len(call.exchanges) > 1:
            caption += f", round {index + 1} of {len(call.exchanges)}"
        caption += f" (the {MOST_PULSES:,} strongest are drawn)" * (
            len(traffic.sizes) > MOST_PULSES
        )
        pulses = pulses_of(traffic.into(painter.rows))
        yield Step(caption, 2.2, painter.style, edges, pulses, readout=readout[:1])
    caption = f"{stage.title} · Every node updates its state"
    caption += ", and so does the graph as a whole" * (len(readout) > 1)
    yield Step(caption, 1.4, painter.paint(outputs), edges, readout=readout)


def _panel(subject: Subject, computation: Computation, film: _Film) -> Json:
    stages, rows, tables = film.stages, film.rows, film.tables
    shown = np.sort(subject.nearest(_ROWS_LISTED))
    label = subject.graph.node_table.label_column
    if isinstance(label, Categories):
        shown = shown[np.argsort(label.codes[shown], kind="stable")]
    names = [subject.predictor.run.encoding.feature_names, *[None] * len(stages)]
    if stages[-1] is computation.stages[-1]:
        names[-1] = computation.output_names
    columns = []
    for title, table, named in zip(
        ["Features", *(one.title for one in stages)], tables, names, strict=True
    ):
        part = table[np.searchsorted(rows, shown)]
        channels = telling_channels(np.nan_to_num(part), _CHANNELS_IN_ALL // len(tables))
        columns.append(
            {
                "title": title,
                "width": table.shape[1],
                "channels": channel_labels(named, channels),
                "values": listed(part[:, channels]),
            }
        )
    return {
        "kind": "model",
        "nodes": parties(subject, shown),
        "selected": subject.node,
        "nodeCount": subject.graph.node_count,
        "columns": columns,
        "cues": [*film.table_of_step, len(stages)],
    }
