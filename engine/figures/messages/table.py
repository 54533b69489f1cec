"""A panel of named rows that follows the animation, for the views that need no more than that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from engine.figures.wire import Json, numbers
from engine.graphs.arrays import Floats


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    figure: str = ""
    vector: Floats | None = None
    bar: float | None = None
    """From −1 to 1, drawn where there is no vector."""
    ids: Sequence[str] = ()
    """The nodes that it stands for."""
    step: int | None = None
    """The step of the animation that shows it."""
    look: str = ""
    """Either nothing, "total" or "faded"."""


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    remark: str
    rows: Sequence[Row]
    channels: Sequence[str] | None = None


def table_panel(pages: Sequence[Page], page_of_step: Sequence[int]) -> Json:
    return {
        "kind": "table",
        "cues": page_of_step,
        "pages": [vars(page) | {"rows": [_row(row) for row in page.rows]} for page in pages],
    }


def _row(row: Row) -> Json:
    return vars(row) | {"vector": None if row.vector is None else numbers(row.vector, 8)}
