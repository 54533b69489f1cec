"""Powers of the adjacency matrix, as counts of walks."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from engine.figures.animation import Animation, Pin, Step
from engine.figures.messages.heat import parties
from engine.figures.messages.matrix import MOST_ROWS
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View
from engine.figures.palette import ByAmount
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.wire import Json
from engine.graphs.arrays import Ints
from engine.graphs.readers.reading import counted

LONGEST_WALK = 4
_MOST_ARCS_SENT = 6000
_MOST_IN_FOCUS = 120


def walks_view(subject: Subject) -> View:
    """Entry (i, j) counts the walks from j to i, which is the way that messages go."""
    graph, rows = subject.graph, subject.nearest(MOST_ROWS)
    (source, target), edge_rows = graph.arcs
    shape = (graph.node_count,) * 2
    adjacency = sparse.csr_array((np.ones(len(source)), (target, source)), shape=shape)
    power = sparse.eye_array(graph.node_count, format="csr")[rows]
    powers, steps, on_walks, focus = [], [], [], rows
    for length in range(1, LONGEST_WALK + 1):
        ends = power[[0]].indices
        on_walks.append(power.indices)
        power = power @ adjacency
        powers.append(power[:, rows].toarray().astype(np.int64))
        if len(wider := np.union1d(focus, power[[0]].indices)) <= _MOST_IN_FOCUS:
            focus = wider
        used = np.unique(edge_rows[np.isin(target, ends)])
        steps.append(_step(subject, length, power[[0]].toarray().ravel(), rows, used))
    # Each arc of a walk ends in the walk's last three nodes, or starts at its first.
    arcs = np.isin(target, np.concatenate(on_walks[:-1])) | np.isin(source, rows)
    panel = {"kind": "walks", "nodes": parties(subject, rows), "powers": powers}
    panel |= _neighbourhood(subject, source[arcs], target[arcs])
    return View(Animation(tuple(steps)), panel, focus, repaints=True)


def _step(subject: Subject, length: int, counts: np.ndarray, shown: Ints, edges: Ints) -> Step:
    starts = np.flatnonzero(counts)
    caption = (
        f"{counted(int(counts.sum()), 'walk')} of exactly {counted(length, 'step')} to "
        f"{subject.name}, from {counted(len(starts), 'node')}"
    )
    fill = ByAmount("Walks, as a share of the most", counts[starts] / (counts.max() or 1), (0, 1))
    pins = tuple(Pin(int(row), f"{counts[row]:,.0f}") for row in shown if counts[row])
    return Step(caption, 2.2, NodeStyle(rows=starts, fill=fill), EdgeStyle(rows=edges), pins=pins)


def _neighbourhood(subject: Subject, source: Ints, target: Ints) -> Json:
    """The arcs from which the browser spells walks out; none if they are too many."""
    if len(source) > _MOST_ARCS_SENT:
        return {"places": [], "arcs": []}
    rows, ends = np.unique([source, target], return_inverse=True)
    return {"places": parties(subject, rows), "arcs": ends.reshape(2, -1).T}
