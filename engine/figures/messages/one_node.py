"""One node's story: its receptive field, then transform, gather, weigh, aggregate and update."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.figures.animation import Animation, Arcs, Pin, Step
from engine.figures.messages.computation import Computation, Stage
from engine.figures.messages.field import field_steps, inward_edges, pulses_of, reach_note
from engine.figures.messages.receiver import Gathered, gatherings
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View, counted
from engine.figures.messages.worksheet import worksheet
from engine.figures.style import NodeStyle
from engine.figures.wire import Json
from engine.models.quantities import Given, Quantity
from engine.models.tensors import ADDED
from engine.tracing.traffic import Traffic, traffic_of

_VERBS = {
    "sum": "adds up",
    "mean": "averages",
    "max": "keeps each channel's largest value among",
    "var": "takes each channel's variance over",
}


@dataclass(frozen=True, eq=False)
class _Beat:
    """A step, and what the panel shows meanwhile."""

    step: Step
    phase: str
    gathering: int | None = None


def one_node(subject: Subject) -> View:
    computation, row = subject.local, subject.row
    steps = field_steps(computation, row)
    cues: list[dict[str, object]] = [{"sheet": 0, "phase": "field"} for _ in steps]
    sheets: list[Json] = []
    for stage, rounds in computation.visits(row).items():
        slot = rounds[0].slot
        traffic = [traffic_of(one.call, one.exchange, one.needed_arcs) for one in rounds]
        update = stage.update_of(slot)
        for beat in _Story(computation, stage, row, traffic).beats(update):
            steps.append(beat.step)
            cues.append({"sheet": len(sheets), "phase": beat.phase, "gathering": beat.gathering})
        sheets.append(worksheet(computation, stage, slot, update))
    far = int(computation.hops.max())
    field = np.flatnonzero(computation.hops >= 0)
    steps.append(
        Step(subject.verdict, 1.2, NodeStyle(rows=field), inward_edges(computation, far, far))
    )
    cues.append({"sheet": len(sheets) - 1, "phase": "result"})
    panel = {"kind": "node", "sheets": sheets, "cues": cues}
    return View(Animation(tuple(steps)), panel, field, reach_note(computation, row))


class _Story:
    def __init__(
        self, computation: Computation, stage: Stage, row: int, traffic: list[Traffic]
    ) -> None:
        self._stage, self._row, self._traffic = stage, row, traffic
        self._name = computation.name(row)

    def beats(self, update: Quantity) -> Iterator[_Beat]:
        rounds = gatherings(update)
        for index, gathered in enumerate(rounds):
            title = self._stage.title
            if len(rounds) > 1:
                title += f", {gathered.title or f'round {index + 1}'}"
            for phase, step in self._round(title, gathered):
                yield _Beat(step, phase, index)
        caption = f"{self._stage.title} · Update: {self._name} has a new state"
        caption += "" if rounds else ", with no messages"
        pin = Pin(self._row, "h′", update.value)
        yield _Beat(Step(caption, 1.5, self._lit(1.0), pins=(pin,)), "update")

    def _round(self, title: str, gathered: Gathered) -> Iterator[tuple[str, Step]]:
        count = len(gathered.terms) + (len(gathered.others.slots) if gathered.others else 0)
        if count == 0:
            yield "gather", Step(f"{title} · No message reaches {self._name}", 1.2, self._lit())
            return
        messages, traffic = counted(count, "message"), self._traffic[gathered.round_index]
        shown = [one for one in gathered.deliveries if self._stage.rows[one.slot] >= 0]
        rows = self._stage.rows[[one.slot for one in shown]]
        if not isinstance(gathered.deliveries[0].carried, Given):
            pins = tuple(
                Pin(int(row), "", one.carried.value) for row, one in zip(rows, shown, strict=True)
            )
            caption = f"{title} · Transform: each sender works out its message"
            yield "transform", Step(caption, 1.5, self._lit(), pins=pins)
        elsewhere = len(traffic.source_rows) - count
        caption = f"{title} · Gather: {messages} for {self._name}"
        caption += f", and {elsewhere:,} for nodes that it hears from later" * (elsewhere > 0)
        yield "gather", Step(caption, 2.2, self._lit(), pulses=pulses_of(traffic))
        if gathered.deliveries[0].coefficient is not None:
            caption = f"{title} · Weigh: each message is multiplied by its coefficient"
            yield "weigh", Step(caption, 1.8, self._lit(), flow=self._weights(traffic))
        caption = f"{title} · Aggregate: {self._name} {_VERBS[gathered.aggregation]} {messages}"
        pin = Pin(
            self._row,
            "Σ" if gathered.aggregation == "sum" else gathered.aggregation,
            gathered.value,
        )
        yield "aggregate", Step(caption, 1.5, self._lit(0.6), pins=(pin,))

    def _lit(self, glow: float = 0.0) -> NodeStyle:
        return NodeStyle(rows=np.array([self._row]), glow=glow)

    def _weights(self, traffic: Traffic) -> Arcs:
        incoming = traffic.into(np.array([self._row]))
        drawn = incoming.source_rows != ADDED
        weights = incoming.coefficients.mean(axis=1)[drawn]
        mark = "mean " if incoming.coefficients.shape[1] > 1 else "× "
        return Arcs(
            incoming.source_rows[drawn],
            incoming.target_rows[drawn],
            0.7 * np.abs(weights) / (np.abs(weights).max(initial=0) or 1),
            incoming.edge_rows[drawn],
            labels=tuple(f"{mark}{weight:.2g}".replace("-", "−") for weight in weights),
        )
