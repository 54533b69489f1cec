"""The receptive field: who can reach a node, and in how many hops."""

from __future__ import annotations

import numpy as np

from engine.figures.animation import Step
from engine.figures.messages.subject import Subject
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Ints
from engine.graphs.readers.reading import counted
from engine.models.tensors import ADDED

_MOST_HOP_STEPS = 5
_MOST_IN_FOCUS = 150


class Field:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.hops = _hops(subject)
        self._farthest = int(self.hops.max())

    @property
    def focus(self) -> Ints:
        """The whole field, or as many of its rings as can be told apart."""
        within = np.cumsum(np.bincount(self.hops[self.hops >= 0]))
        rings = max(1, int(np.searchsorted(within, _MOST_IN_FOCUS, side="right")) - 1)
        return self._within(rings)

    def steps(self) -> list[Step]:
        """The field lights up hop by hop. A long tail of hops makes one last step."""
        name, farthest = self._subject.name, self._farthest
        limits = [*range(1, min(farthest, _MOST_HOP_STEPS)), farthest] if farthest else []
        steps = [Step(f"Start at {name}", 0.7, NodeStyle(rows=self._within(0), glow=1.0))]
        for near, far in zip([0, *limits], limits, strict=False):
            reached = self._within(far)
            caption = f"Within {counted(far, 'hop')} of {name}: {counted(len(reached), 'node')}"
            nodes = NodeStyle(rows=reached, glow=(self.hops[reached] > near) * 1.0)
            steps.append(Step(caption, 1.2, nodes, self._inward_edges(near, far)))
        return steps

    def at_rest(self) -> tuple[NodeStyle, EdgeStyle]:
        farthest = self._farthest
        return NodeStyle(rows=self._within(farthest)), self._inward_edges(farthest, farthest)

    def _within(self, hops: int) -> Ints:
        return np.flatnonzero((self.hops >= 0) & (self.hops <= hops))

    def _inward_edges(self, near: int, far: int) -> EdgeStyle:
        """The edges on shortest paths from `far` hops away. Those beyond `near` hops glow."""
        field, hops = self._subject.local.field.inputs.graph, self.hops
        (source, target), rows = field.node_rows[field.edge_index].numpy(), field.edge_rows.numpy()
        inward = (hops[target] >= 0) & (hops[source] == hops[target] + 1) & (hops[source] <= far)
        return EdgeStyle(rows=rows[inward], glow=(hops[source[inward]] > near) * 1.0, width=1.8)


def _hops(subject: Subject) -> Ints:
    """-1 beyond the field. Hyperedges and inverse relations bring in senders that no arcs do."""
    field = subject.local.field
    hops = np.full(subject.graph.node_count, -1)
    hops[subject.row] = 0
    if subject.reaches_everywhere or subject.reach is not None:
        hops[field.inputs.graph.node_rows.numpy()] = field.hops.numpy()
    if subject.reach is not None:
        hops[hops > subject.reach] = -1
    for count, (stage, rounds) in enumerate(reversed(subject.visits.items()), start=1):
        if (exchange := rounds[0].exchange) is not None:
            senders = stage.rows[exchange.edge_index[0, rounds[0].needed_arcs].numpy()]
            senders = senders[senders > ADDED]
            hops[senders[hops[senders] < 0]] = count
    return hops


def reach_note(subject: Subject) -> str:
    predictor, name = subject.predictor, subject.name
    if subject.reach == 0:
        return f"This model ignores edges: only the features of {name} itself decide its state."
    if not subject.passes_messages:
        return "This model passes no messages along edges: it filters the whole graph at once."
    for stage in subject.visits:
        if stage.call.kept_rows is not None and subject.row not in stage.call.kept_rows:
            return f"Pooling drops {name} after “{stage.title}”, so no later layer has it."
    if subject.copies:
        return "This model works on altered copies of the graph, and these are one copy’s numbers."
    if subject.reaches_everywhere:
        return f"This model reaches everywhere: even far nodes can affect {name}."
    if "inner graphs" in predictor.architecture.uses:
        return "A node’s first state is its features, then what a GIN makes of the graph inside it."
    if predictor.task.name == "link":
        return "The edges that are held out for validation and testing carry no messages."
    return ""
