"""Colours, and the three ways of mapping data to them. Charts and the canvas share these."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.graphs.table import Categories

# After Okabe and Ito's set for colour-blind readers, adjusted to show on white and on near-black.
HUES = ("#2b7bd0", "#eb9a1a", "#12a57c", "#d679b0", "#6cc4f0", "#d24e1c", "#eee04e", "#6f5a8c")
_SHADES = ((0, 0.0), (255, 0.45), (0, 0.32), (128, 0.5))


@dataclass(frozen=True)
class Ramp:
    """Evenly spaced colour stops for each theme. What is near zero lies near the background."""

    light: tuple[str, ...]
    dark: tuple[str, ...]


SEQUENTIAL = Ramp(
    light=("#e3e9f2", "#8fcfd0", "#3c9cc4", "#3560b0", "#2c2470"),
    dark=("#30364d", "#36609c", "#2f9fb0", "#77d68f", "#f5ee7a"),
)
DIVERGING = Ramp(
    light=("#1c5fb0", "#7fb0de", "#e2e3e9", "#f09a72", "#c42f22"),
    dark=("#62b6ff", "#3c73b0", "#3d4254", "#b85a42", "#ff8f5e"),
)


def class_colours(count: int) -> tuple[str, ...]:
    """A colour for each class. Past eight, the hues return in other shades."""
    return tuple(
        _mix(HUES[code % len(HUES)], *_SHADES[code // len(HUES) % len(_SHADES)])
        for code in range(count)
    )


def _mix(colour: str, grey: int, share: float) -> str:
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(one + (grey - one) * share) for one in channels).hex()


@dataclass(frozen=True, eq=False)
class ByClass:
    """One colour a class. A negative code means that there is none."""

    title: str
    codes: Ints
    classes: tuple[str, ...]
    missing: str = "no label"

    @classmethod
    def of(cls, column: Categories, title: str | None = None) -> Self:
        return cls(title or column.name, column.codes, column.categories)


@dataclass(frozen=True, eq=False)
class ByAmount:
    """A sequential scale, over the values' own range unless `span` is given. NaN has no colour."""

    title: str
    values: Floats | Ints
    span: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class BySign:
    """A diverging scale from −limit to +limit, by default the largest magnitude."""

    title: str
    values: Floats | Ints
    limit: float | None = None


Colouring = ByClass | ByAmount | BySign


def largest_magnitude(arrays: Iterable[Floats | Ints]) -> float:
    """The largest finite absolute value; 1 where there is none above zero."""
    return max((float(np.abs(_finite(one)).max(initial=0)) for one in arrays), default=0) or 1.0


def scale_span(colouring: ByAmount | BySign, peers: Iterable[Colouring]) -> tuple[float, float]:
    """The ends of a scale, wide enough for all `peers` of the same kind and title."""
    shared = [colouring.values] + [
        peer.values
        for peer in peers
        if isinstance(peer, type(colouring)) and peer.title == colouring.title
    ]
    if isinstance(colouring, BySign):
        limit = colouring.limit or largest_magnitude(shared)
        return -limit, limit
    if colouring.span is not None:
        return colouring.span
    values = np.concatenate([_finite(one) for one in shared])
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    return (low, high) if low < high else (min(low, 0.0), max(high, 0.0) or float(low == 0))


def _finite(values: Floats | Ints) -> Floats:
    numbers = np.asarray(values, dtype=np.float64)
    return numbers[np.isfinite(numbers)]
