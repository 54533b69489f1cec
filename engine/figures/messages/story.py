"""The steps in which one node works through one layer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.figures.animation import Arcs, Pin, Reading, Step
from engine.figures.look_payload import STRIP_CHANNELS
from engine.figures.messages.computation import Stage
from engine.figures.messages.heat import telling_channels
from engine.figures.messages.pulses import edge_states, global_readings, hosted, pulses_of
from engine.figures.messages.subject import Subject
from engine.figures.style import NodeStyle
from engine.figures.text import written
from engine.graphs.arrays import Floats, Ints
from engine.graphs.naming import node_name
from engine.graphs.readers.reading import counted
from engine.models.quantities import Given, as_array
from engine.models.tensors import ADDED
from engine.tracing.gathering import Delivery, Gathered, Update
from engine.tracing.rounds import Round
from engine.tracing.traffic import traffic_of

_MOST_ARRIVALS = 60
_VERBS = {
    "sum": "adds up",
    "mean": "averages",
    "max": "keeps each channel’s largest value among",
    "var": "takes each channel’s variance over",
}


@dataclass(frozen=True, eq=False)
class Beat:
    """A step, and what the panel shows meanwhile."""

    step: Step
    phase: str
    gathering: int | None = None


class Story:
    def __init__(self, subject: Subject, stage: Stage, rounds: list[Round], update: Update) -> None:
        self._subject, self._stage, self._rounds, self._update = subject, stage, rounds, update
        self._row, self._name = subject.row, subject.name

    def beats(self) -> Iterator[Beat]:
        title, gatherings = self._stage.title, self._update.gatherings
        readout = global_readings(self._update)
        for index, gathered in enumerate(gatherings):
            heading = f"{title}, round {index + 1}" if len(gatherings) > 1 else title
            for phase, step in self._round(gathered):
                titled = replace(step, caption=f"{heading} · {step.caption}", readout=readout[:1])
                yield Beat(titled, phase, index)
        caption = f"{title} · Update: {self._name} has a new state"
        caption += "" if gatherings else ", with no messages"
        pin = Pin(self._row, "h′", self._update.output.value)
        yield Beat(Step(caption, 1.5, self._lit(1.0), pins=(pin,), readout=readout), "update")
        if meanwhile := self._meanwhile(readout):
            yield Beat(meanwhile, "result")

    def _round(self, gathered: Gathered) -> Iterator[tuple[str, Step]]:
        count = len(gathered.terms) + (len(gathered.others.slots) if gathered.others else 0)
        if count == 0:
            yield "gather", Step(f"No message reaches {self._name}", 1.2, self._lit())
            return
        messages = counted(count, "message")
        if transform := self._transform(gathered):
            yield "transform", transform
        arriving, weights = self._arrivals(gathered)
        caption = f"Gather: {messages} for {self._name}"
        atoms = np.unique(arriving.sources).tolist() if self._subject.graph.molecular else []
        names = tuple(self._pin(row) for row in atoms)
        yield "gather", Step(caption, 2.2, self._lit(), pulses=arriving, pins=names)
        if gathered.deliveries[0].coefficient is not None:
            whose, factors = self._telling_head(gathered, weights)
            caption = f"Weigh: each message times its coefficient{whose}"
            yield "weigh", Step(caption, 1.8, self._lit(), flow=_weighed(arriving, factors))
        caption = f"Aggregate: {self._name} {_VERBS[gathered.aggregation]} {messages}"
        mark = "Σ" if gathered.aggregation == "sum" else gathered.aggregation
        pin = Pin(self._row, mark, gathered.value[_carried_channels(gathered)])
        yield "aggregate", Step(caption, 1.5, self._lit(0.6), pins=(pin,))

    def _telling_head(self, gathered: Gathered, weights: Floats) -> tuple[str, Floats]:
        """The head of the output's largest channel, on which the panel opens."""
        heads, output = weights.shape[1], self._update.output.value
        if heads == 1 or len(output) != len(gathered.value):
            return " (mean of the heads)" * (heads > 1), weights.mean(axis=1)
        head = int(np.abs(output).argmax()) * heads // len(output)
        return f" in head {head + 1}", weights[:, head]

    def _transform(self, gathered: Gathered) -> Step | None:
        """What is sent shows on whatever works it out: the sender, the edge or the hyperedge."""
        first, rows = gathered.deliveries[0].carried, self._stage.rows
        if gathered.letter == "e":
            members = np.unique(np.concatenate([self._members(one) for one in gathered.deliveries]))
            caption = "Transform: each hyperedge pools its members’ states"
            return Step(caption, 1.8, NodeStyle(rows=members, glow=0.7))
        shown = [one for one in gathered.deliveries if rows[one.slot] != ADDED]
        channels = _carried_channels(gathered)
        if first.symbol.endswith("_ij") and shown:
            arcs = np.array([one.arc for one in shown])
            held = Arcs(
                rows[[one.slot for one in shown]],
                np.full(len(shown), self._row),
                0.15,
                self._stage.call.graph.edge_rows.numpy()[arcs],
                np.array([one.carried.value[channels] for one in shown]),
            )
            caption = "Transform: each edge’s own state makes its message"
            return Step(caption, 1.8, self._lit(), edge_states(self._stage, arcs), flow=held)
        if isinstance(first, Given):
            return None
        pins = tuple(self._pin(int(rows[one.slot]), one.carried.value[channels]) for one in shown)
        return Step(
            "Transform: each sender’s state becomes its message", 1.5, self._lit(), pins=pins
        )

    def _members(self, hyperedge: Delivery) -> Ints:
        source, target = self._stage.call.exchanges[0].edge_index.numpy()
        return self._stage.rows[source[target == hyperedge.slot]]

    def _arrivals(self, gathered: Gathered) -> tuple[Arcs, Floats]:
        """The strongest messages, before their coefficients, and those coefficients."""
        one = self._rounds[gathered.round_index]
        assert one.exchange is not None
        arcs = (one.exchange.edge_index[1] == one.slot).nonzero().flatten()
        traffic = traffic_of(one.call, one.exchange, arcs)
        sources = traffic.source_rows.copy()
        # A hyperedge's message sets out from a member: not this node, or it would go nowhere.
        for arc in np.flatnonzero(traffic.hyperedge_rows >= 0):
            sources[arc] = self._other_member(int(traffic.hyperedge_rows[arc]))
        order = np.argsort(-traffic.sizes, kind="stable")
        drawn = order[sources[order] != ADDED][:_MOST_ARRIVALS]
        weights, sizes = traffic.coefficients[drawn], traffic.sizes[drawn]
        sent = as_array(one.exchange.messages[arcs[drawn]])
        factors = np.repeat(weights, sent.shape[1] // weights.shape[1], axis=1)
        arriving = Arcs(
            sources[drawn],
            traffic.target_rows[drawn],
            sizes / (sizes.max(initial=0) or 1),
            traffic.edge_rows[drawn],
            (sent / np.where(factors == 0, 1, factors))[:, _carried_channels(gathered)],
        )
        return arriving, weights

    def _other_member(self, hyperedge: int) -> int:
        assert self._subject.graph.hyperedges is not None
        members, owners = self._subject.graph.hyperedges.incidence
        others = members[(owners == hyperedge) & (members != self._row)]
        return int(others[hyperedge % len(others)]) if len(others) else self._row

    def _meanwhile(self, readout: tuple[Reading, ...]) -> Step | None:
        """The same layer at the nodes from which this one hears later."""
        last = self._rounds[-1]
        if last.exchange is None:
            return None
        traffic = traffic_of(last.call, last.exchange, last.needed_arcs)
        others = np.setdiff1d(traffic.target_rows, [self._row, ADDED])
        if len(others) == 0:
            return None
        senders = counted(len(others), "node")
        caption = f"{self._stage.title} · The same at the {senders} that {self._name} hears later"
        pulses = pulses_of(hosted(traffic.into(others), self._subject.graph))
        return Step(caption, 1.8, NodeStyle(rows=others, glow=0.5), pulses=pulses, readout=readout)

    def _pin(self, row: int, vector: Floats | None = None) -> Pin:
        """A structural formula leaves out the names by which the equations call its atoms."""
        graph = self._subject.graph
        return Pin(row, node_name(graph, row) if graph.molecular else "", vector)

    def _lit(self, glow: float = 0.0) -> NodeStyle:
        return NodeStyle(rows=np.array([self._row]), glow=glow)


def _carried_channels(gathered: Gathered) -> Ints:
    """A strip on the canvas has room for few, and a bag of words' first few are all zero."""
    return telling_channels(np.array([term.value for term in gathered.terms]), STRIP_CHANNELS)


def _weighed(arriving: Arcs, factors: Floats) -> Arcs:
    return replace(
        arriving,
        strength=0.7 * np.abs(factors) / (np.abs(factors).max(initial=0) or 1),
        vectors=None,
        labels=tuple(f"× {written(factor)}" for factor in factors),
    )
