"""Small charts as HTML, which assets/plain-charts.css lays out.

They stand where Plotly would be felt: its script takes a browser two seconds to load, and a
redraw takes longer than the click that caused it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import count

import numpy as np

from engine.figures.charts import ACCENT
from engine.graphs.arrays import Ints

_MOST_TICKS = 4


@dataclass(frozen=True)
class Bar:
    share: float
    """Of the longest that a bar can be."""
    text: str
    colour: str


def bar_rows(rows: Iterable[tuple[str, Sequence[Bar]]], key: Sequence[tuple[str, str]] = ()) -> str:
    """Named rows of horizontal bars. `key` says what each colour means."""
    legend = "".join(f'<i style="background:{colour}"></i>{escape(name)}' for name, colour in key)
    cells = "".join(
        f'<dt title="{escape(name)}">{escape(name)}</dt><dd>{"".join(map(_bar, bars))}</dd>'
        for name, bars in rows
    )
    above = f'<div class="plain-key">{legend}</div>' if key else ""
    return f'{above}<dl class="plain-bars">{cells}</dl>'


def histogram(values: Ints, counts: Ints, notes: Sequence[str]) -> str:
    """A column for each whole number. `notes` are shown on pointing."""
    low, high, top = int(values.min()), int(values.max()), int(counts.max())
    width = 1 / (high - low + 1)
    marks = (
        f'<i class="column" title="{escape(note)}" style="left:{(value - low + 0.5) * width:.2%};'
        f'width:{0.8 * width:.2%};height:{number / top:.2%};background:{ACCENT}"></i>'
        for value, number, note in zip(values.tolist(), counts.tolist(), notes, strict=True)
    )
    across = {tick: (tick - low + 0.5) * width for tick in _round_numbers(low, high)}
    return _plot(marks, across, {tick: tick / top for tick in _round_numbers(0, top)})


def log_scatter(values: Ints, counts: Ints, notes: Sequence[str]) -> str:
    """Points on logarithmic axes, for whole numbers from 1."""
    right, top = (max(float(np.log10(side.max())), 1.0) for side in (values, counts))
    marks = (
        f'<i class="point" title="{escape(note)}" '
        f'style="left:{x / right:.2%};bottom:{y / top:.2%};background:{ACCENT}"></i>'
        for x, y, note in zip(np.log10(values), np.log10(counts), notes, strict=True)
    )
    across, up = ({10**power: power / end for power in range(int(end) + 1)} for end in (right, top))
    return _plot(marks, across, up)


def _bar(bar: Bar) -> str:
    look = f"--share:{bar.share:.4f};background:{bar.colour}"
    return f'<div><i style="{look}"></i>{escape(bar.text)}</div>'


def _plot(marks: Iterable[str], across: dict[int, float], up: dict[int, float]) -> str:
    ticks = [
        f'<span class="{side}" style="{side}:{place:.2%}">{_brief(tick)}</span>'
        for side, places in (("left", across), ("bottom", up))
        for tick, place in places.items()
    ]
    return f'<div class="plain-plot">{"".join([*ticks, *marks])}</div>'


def _round_numbers(low: int, high: int) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) // step < _MOST_TICKS)
    return range(-(-low // step) * step, high + 1, step)


def _brief(number: int) -> str:
    return f"{number / 1000:g}k" if number >= 1000 else str(number)
