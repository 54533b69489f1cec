"""The computation tree: who sends to the node, who sent to them, and so on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.figures.animation import Animation, Step
from engine.figures.messages.computation import Stage
from engine.figures.messages.field import Field
from engine.figures.messages.pulses import hosted, pulses_of
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View
from engine.figures.style import NodeStyle
from engine.figures.wire import Json
from engine.graphs.arrays import Floats, Ints
from engine.graphs.readers.reading import counted
from engine.tracing.rounds import Round
from engine.tracing.traffic import traffic_of

_BRANCHES = {1: (16,), 2: (6, 4), 3: (3, 3, 3)}
"""By the tree's depth, the most children at each level, so that the leaves fit a column."""


@dataclass(frozen=True, eq=False)
class _Level:
    title: str
    senders: Ints
    receivers: Ints
    sizes: Floats
    keeps_own: bool
    """Whether a node's own state goes on even where it sends itself no message."""

    @classmethod
    def of(cls, stage: Stage, one: Round) -> _Level:
        assert one.exchange is not None
        senders, receivers = stage.rows[one.exchange.edge_index[:, one.needed_arcs].numpy()]
        sizes = one.exchange.messages[one.needed_arcs].norm(dim=1).numpy()
        keeps_own = len(one.call.exchanges) == 1
        return cls(one.title, senders, receivers, sizes / (sizes.max(initial=0) or 1), keeps_own)


def tree_view(subject: Subject) -> View:
    rounds = [
        (stage, one)
        for stage, visits in subject.visits.items()
        for one in visits
        if one.exchange is not None and stage.call.layer.role == "Layer"
    ]
    drawn = rounds[-max(_BRANCHES) :]
    levels = [_Level.of(*pair) for pair in reversed(drawn)]
    steps = tuple(_step(subject, one) for _, one in drawn)
    panel = {
        "kind": "tree",
        "titles": [level.title for level in levels],
        "root": _branch(subject, subject.row, levels, _BRANCHES[len(levels)]),
    }
    note = "A node appears once for each route by which it is heard. Thicker is a longer message."
    if len(rounds) > len(drawn):
        note = f"These are the last {len(drawn)} of {len(rounds)} rounds. {note}"
    return View(Animation(steps), panel, Field(subject).focus, note)


def _branch(subject: Subject, row: int, levels: list[_Level], widths: tuple[int, ...]) -> Json:
    if not levels:
        return subject.party(row) | {"children": []}
    level, width = levels[0], widths[0]
    arcs = np.flatnonzero(level.receivers == row)
    arcs = arcs[np.argsort(-level.sizes[arcs], kind="stable")]
    heard: list[tuple[int, float | None]] = [
        (int(level.senders[arc]), round(float(level.sizes[arc]), 3)) for arc in arcs
    ]
    if level.keeps_own and row not in level.senders[arcs]:
        heard.insert(0, (row, None))
    count = len(heard) if len(heard) <= width else width - 1
    children = [
        _branch(subject, sender, levels[1:], widths[1:]) | {"size": size}
        for sender, size in heard[:count]
    ]
    if rest := heard[count:]:
        ids = [one for sender, _ in rest[:200] for one in subject.party(sender)["ids"]]
        name = counted(len(rest), "other")
        children.append({"name": name, "ids": ids, "children": [], "size": 0, "isRest": True})
    return subject.party(row) | {"children": children}


def _step(subject: Subject, one: Round) -> Step:
    assert one.exchange is not None
    traffic = traffic_of(one.call, one.exchange, one.needed_arcs)
    receivers = counted(len(np.unique(traffic.target_rows)), "node")
    caption = f"{one.title} · {counted(len(traffic.sizes), 'message')} to {receivers}"
    pulses = pulses_of(hosted(traffic, subject.graph))
    return Step(caption, 2.4, NodeStyle(rows=np.array([subject.row])), pulses=pulses)
