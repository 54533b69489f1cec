"""The receptive field: who can reach a node, and which messages it depends on."""

from __future__ import annotations

import numpy as np

from engine.figures.animation import Arcs, Step
from engine.figures.messages.computation import Computation
from engine.figures.messages.view import counted
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.models.tensors import ADDED
from engine.tracing.traffic import Traffic

MOST_PULSES = 1200
_MOST_HOP_STEPS = 6


def field_steps(computation: Computation, row: int) -> list[Step]:
    """The field lights up hop by hop. A long tail of hops makes one last step."""
    name, hops = computation.name(row), computation.hops
    farthest = int(hops.max())
    limits = [*range(1, min(farthest, _MOST_HOP_STEPS)), farthest] if farthest else []
    steps = [Step(f"Node {name}", 0.7, NodeStyle(rows=np.array([row]), glow=1.0))]
    for near, far in zip([0, *limits], limits, strict=False):
        reached = np.flatnonzero((hops >= 0) & (hops <= far))
        caption = f"Within {counted(far, 'hop')} of {name}: {counted(len(reached), 'node')}"
        nodes = NodeStyle(rows=reached, glow=(hops[reached] > near) * 1.0)
        steps.append(Step(caption, 1.2, nodes, inward_edges(computation, near, far)))
    return steps


def inward_edges(computation: Computation, near: int, far: int) -> EdgeStyle:
    """The edges on shortest paths from `far` hops away. Those beyond `near` hops glow."""
    (source, target), rows = computation.graph.arcs
    hops = computation.hops
    inward = (hops[target] >= 0) & (hops[source] == hops[target] + 1) & (hops[source] <= far)
    return EdgeStyle(rows=rows[inward], glow=(hops[source[inward]] > near) * 1.0, width=1.8)


def reach_note(computation: Computation, row: int) -> str:
    reach, name = computation.predictor.reach, computation.name(row)
    title = computation.predictor.architecture.title
    if reach == 0:
        return f"This model ignores edges: only the features of {name} itself decide its output."
    if not any(stage.call.exchanges for stage in computation.stages):
        return f"{title} passes no messages along edges: it filters the whole graph at once."
    if reach is None:
        return f"This model reaches everywhere: any node, however far, can affect {name}."
    return ""


def pulses_of(traffic: Traffic, vectors: Floats | None = None) -> Arcs:
    """The strongest messages between nodes that are drawn, as large as they are long."""
    drawn = drawn_arcs(traffic)
    sizes = traffic.sizes[drawn]
    return Arcs(
        traffic.source_rows[drawn],
        traffic.target_rows[drawn],
        sizes / (sizes.max(initial=0) or 1),
        traffic.edge_rows[drawn],
        None if vectors is None else vectors[drawn],
    )


def drawn_arcs(traffic: Traffic) -> Ints:
    drawn = np.flatnonzero((traffic.source_rows != ADDED) & (traffic.target_rows != ADDED))
    return drawn[np.argsort(-traffic.sizes[drawn], kind="stable")[:MOST_PULSES]]
