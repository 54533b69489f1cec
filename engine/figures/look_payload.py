"""Styles and animations as plain data, cut down to the rows that are drawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from engine.figures.animation import Arcs, Reading, Step
from engine.figures.excerpt import Rows
from engine.figures.palette import (
    DIVERGING,
    SEQUENTIAL,
    ByAmount,
    ByClass,
    BySign,
    Colouring,
    class_colours,
    largest_magnitude,
    scale_span,
)
from engine.figures.scene import Detail, Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.wire import Json, numbers
from engine.graphs.arrays import Floats, Ints
from engine.graphs.table import Numbers

STRIP_CHANNELS = 16
"""How much of a vector a strip on the graph shows. The readout shows all of it."""
_SPARE_COLOURS = 8
"""For classes that the editor makes before the server has heard of them."""


@dataclass(frozen=True, eq=False)
class _Entries:
    """Which of the caller's entries belong to something drawn."""

    kept: Ints
    given: int

    def numbers(self, values: Floats | Ints | float | None) -> list[float | None] | float | None:
        if values is None:
            return None
        if np.ndim(values) == 0:
            return numbers(values)[0]
        return numbers(self.array(np.asarray(values)))

    def array(self, values: Floats | Ints) -> Floats | Ints:
        self._check(len(values))
        kept: Any = np.asarray(values)[self.kept]
        return kept

    def texts(self, texts: Sequence[str] | None) -> list[str] | None:
        if texts is None:
            return None
        self._check(len(texts))
        return [texts[entry] for entry in self.kept.tolist()]

    def _check(self, count: int) -> None:
        if count != self.given:
            raise ValueError(f"{count} values were given for {self.given} rows")


def _locate(rows: Ints | None, drawn: Rows) -> tuple[Ints | None, _Entries]:
    if rows is None:
        return None, _Entries(drawn.drawn, drawn.count)
    places = drawn.places(rows)
    kept = np.flatnonzero(places >= 0)
    return places[kept], _Entries(kept, len(places))


@dataclass(frozen=True, eq=False)
class LookWriter:
    scene: Scene
    nodes: Rows
    edges: Rows
    into_drawing: Callable[[Floats], Floats] = np.asarray
    _spans: dict[object, object] = field(default_factory=dict, init=False)

    def look(self) -> Json:
        scene, nodes = self.scene, self.nodes
        ends = nodes.places([(link.source, link.target) for link in scene.links])
        links = (
            asdict(link)
            | {"source": source, "target": target, "strength": numbers(link.strength)[0]}
            for link, (source, target) in zip(scene.links, ends, strict=True)
            if min(source, target) >= 0
        )
        return {
            "nodes": self._nodes(scene.nodes),
            "edges": self._edges(scene.edges),
            "focus": _locate(scene.focus, nodes)[0],
            "nodeDetails": [_detail(one, nodes) for one in scene.node_details],
            "edgeDetails": [_detail(one, self.edges) for one in scene.edge_details],
            "links": list(links),
            "linksTitle": scene.links_title,
            "caption": scene.caption,
            "palette": class_colours(_SPARE_COLOURS + _class_count(scene.nodes)),
            "ramps": {"amount": asdict(SEQUENTIAL), "sign": asdict(DIVERGING)},
        }

    def animation(self) -> Json | None:
        animation = self.scene.animation
        if animation is None:
            return None
        return {
            "steps": [self._step(step) for step in animation.steps],
            "backdrop": animation.backdrop,
            "autoplay": animation.autoplay,
        }

    def _nodes(self, style: NodeStyle) -> Json:
        rows, entries = _locate(style.rows, self.nodes)
        places = None if style.places is None else np.asarray(entries.array(style.places), float)
        return {
            "rows": rows,
            "fill": self._colouring(style.fill, entries),
            "ring": self._colouring(style.ring, entries),
            "places": None if places is None else numbers(self.into_drawing(places), 10),
            "size": entries.numbers(style.size),
            "opacity": entries.numbers(style.opacity),
            "glow": entries.numbers(style.glow),
        }

    def _edges(self, style: EdgeStyle) -> Json:
        rows, entries = _locate(style.rows, self.edges)
        return {
            "rows": rows,
            "colour": self._colouring(style.colour, entries),
            "width": entries.numbers(style.width),
            "opacity": entries.numbers(style.opacity),
            "glow": entries.numbers(style.glow),
            "labels": entries.texts(style.labels),
        }

    def _colouring(self, colouring: Colouring | None, entries: _Entries) -> Json | None:
        if colouring is None:
            return None
        if isinstance(colouring, ByClass):
            return {
                "kind": "class",
                "title": colouring.title,
                "values": entries.array(colouring.codes),
                "classes": colouring.classes,
                "colours": class_colours(len(colouring.classes)),
                "missing": colouring.missing,
            }
        return {
            "kind": "sign" if isinstance(colouring, BySign) else "amount",
            "title": colouring.title,
            "values": entries.numbers(colouring.values),
            "span": self._span(colouring),
        }

    def _span(self, colouring: ByAmount | BySign) -> object:
        """An animation's steps share their scales, so each is measured once."""
        given = colouring.limit if isinstance(colouring, BySign) else colouring.span
        key = (type(colouring), colouring.title, given)
        if key not in self._spans:
            self._spans[key] = numbers(scale_span(colouring, self.scene.colourings))
        return self._spans[key]

    def _step(self, step: Step) -> Json:
        places = self.nodes.places([pin.row for pin in step.pins])
        return {
            "caption": step.caption,
            "seconds": step.seconds,
            "nodes": step.nodes and self._nodes(step.nodes),
            "edges": step.edges and self._edges(step.edges),
            "pulses": self._arcs(step.pulses),
            "flow": self._arcs(step.flow),
            "pins": [
                {"node": place, "text": pin.text, "vector": _strip(pin.vector)}
                for pin, place in zip(step.pins, places, strict=True)
                if place >= 0
            ],
            "readout": [_reading(reading) for reading in step.readout],
            "limit": _strip_limit(step),
        }

    def _arcs(self, arcs: Arcs | None) -> list[Json]:
        """Strongest first, which is the order in which their labels get room."""
        if arcs is None:
            return []
        sources = self.nodes.places(arcs.sources)
        targets = self.nodes.places(arcs.targets)
        strength = np.abs(np.nan_to_num(np.broadcast_to(arcs.strength, sources.shape)))
        strength = strength / strength.max(initial=1.0)
        edges = np.full(len(sources), -1)
        if arcs.edge_rows is not None:
            on_edge = arcs.edge_rows >= 0
            edges[on_edge] = self.edges.places(arcs.edge_rows[on_edge])
        drawn = np.flatnonzero(np.minimum(sources, targets) >= 0)
        return [
            {
                "source": sources[arc],
                "target": targets[arc],
                "edge": edges[arc],
                "strength": round(float(strength[arc]), 4),
                "vector": None if arcs.vectors is None else _strip(arcs.vectors[arc]),
                "text": "" if arcs.labels is None else arcs.labels[arc],
            }
            for arc in drawn[np.argsort(-strength[drawn], kind="stable")].tolist()
        ]


def _class_count(style: NodeStyle) -> int:
    counts = (len(one.classes) for one in style.colourings if isinstance(one, ByClass))
    return max(counts, default=0)


def _detail(column: Detail, rows: Rows) -> Json:
    shown = column if rows.complete else column.take(rows.drawn)
    values = numbers(shown.values, 6) if isinstance(shown, Numbers) else shown.texts
    return {"name": column.name, "values": values}


def _strip(vector: Floats | None) -> list[float | None] | None:
    return None if vector is None else numbers(vector[:STRIP_CHANNELS])


def _strip_limit(step: Step) -> float:
    vectors = [
        *(arcs.vectors for arcs in (step.pulses, step.flow) if arcs is not None),
        *(pin.vector for pin in step.pins),
        *(reading.vector for reading in step.readout),
    ]
    return largest_magnitude(vector for vector in vectors if vector is not None)


def _reading(reading: Reading) -> Json:
    vector = reading.vector
    return {
        "name": reading.name,
        "text": reading.text,
        "vector": None if vector is None else numbers(vector, 8),
    }
