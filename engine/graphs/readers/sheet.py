"""Finds the table among a file's rows: where it starts, and whether it has a header."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.readers import headings
from engine.graphs.readers.numbers import is_number
from engine.graphs.readers.reading import Report, counted
from engine.graphs.readers.rows import TITLE_ROWS, Rows, split_line

_SAMPLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Sheet:
    cells: pd.DataFrame
    """Text, empty where missing, indexed by line number."""
    header: bool
    rows: Rows

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.cells.columns)

    @property
    def file(self) -> str:
        return self.rows.file


def sample_rows(rows: Rows) -> list[list[str]]:
    if not len(rows):
        raise UserError(f"'{rows.file}' holds no rows. Choose a file that holds a graph.")
    count = max(2 * TITLE_ROWS, min(_SAMPLE_ROWS, 20_000 // int(rows.widths.max())))
    return [rows.row(number) for number in range(min(len(rows), count))]


def title_length(sample: list[list[str]]) -> int:
    """How many rows stand above the table."""
    filled = [sum(map(bool, row)) for row in sample]
    usual = Counter(filled[::-1]).most_common(1)[0][0]
    for number, row in enumerate(sample[:TITLE_ROWS]):
        if _names_both_ends(row):
            return number
    for number, count in enumerate(filled[:TITLE_ROWS]):
        following = sample[number + 1 : number + 2]
        above_header = count < usual and any(map(_has_heading, following))
        if count >= min(usual, max(2, usual // 2)) and not above_header:
            return number
    return 0


def find_sheet(rows: Rows, header: bool | None, report: Report, titled: bool = True) -> Sheet:
    sample = sample_rows(rows)
    start = title_length(sample) if titled else 0
    if start:
        title = " ".join(sample[0]).strip()[:60]
        report.note(
            f"Skipped {counted(start, 'line')} above the table in '{rows.file}': '{title}'."
        )
    if rows.comments_within and titled:
        lines = counted(rows.comments_within, "line")
        report.note(
            f"Inside '{rows.file}', {lines} began with #, % or //, and counted as comments."
        )
    names = _commented_header(rows, sample[start]) if header is not False else []
    if not names and (header or (header is None and _is_header(rows, sample[start:], start))):
        names, start = sample[start], start + 1
        names[0] = names[0].lstrip("#%") or names[0]
    body = np.arange(start, len(rows))
    limits.check_counts(rows.file, edges=len(body))
    width = max(len(names), _usual_width(rows.widths[body]))
    if not names and width == 2 and (weighted := body[rows.widths[body] == 3]).size:
        width += is_number(rows.row(weighted[0])[2])  # A weight given for only a few edges.
    too_long = rows.widths[body] > width
    report.reject(rows.file, f"more than {counted(width, 'cell')}", rows.lines[body[too_long]])
    body = body[~too_long]
    limits.check_cells(rows.file, len(body) * width)
    if names and len(body) and len(names) + 1 == rows.widths[body].min() and _is_r_table(rows):
        names = ["", *names]
    return Sheet(_frame(rows, body, names, width), bool(names), rows)


def _is_r_table(rows: Rows) -> bool:
    """R's write.table gives the row names no heading, and separates with spaces or tabs."""
    return rows.separator in (" ", "\t")


def _frame(rows: Rows, body: np.ndarray, names: list[str], width: int) -> pd.DataFrame:
    columns, titles = [], []
    for place in range(width):
        column, name = rows.column(place, body), names[place] if place < len(names) else ""
        if name or (column != "").any():
            columns.append(column)
            titles.append(name or (f"unnamed {place + 1}" if names else f"column {len(columns)}"))
    cells = pd.DataFrame(dict(zip(headings.distinct(titles), columns, strict=True)))
    return cells.set_axis(pd.Index(rows.lines[body], name="line"))


def _usual_width(widths: np.ndarray) -> int:
    """The greatest width that is no accident: a quarter of the rows reach it."""
    return int(np.quantile(widths, 0.75, method="lower")) if len(widths) else 0


def _names_both_ends(row: list[str]) -> bool:
    cells = [cell for cell in row[:50] if cell]
    sources, targets = (
        headings.named(end[:1], cells) for end in (headings.SOURCE, headings.TARGET)
    )
    return bool(sources and targets) and not any(map(is_number, cells))


def _has_heading(row: list[str]) -> bool:
    return any(map(headings.is_heading, row[:50])) and not any(map(is_number, row[:50]))


def _commented_header(rows: Rows, first_row: list[str]) -> list[str]:
    """SNAP and NumPy write the header as the last comment."""
    if not rows.comments or _has_heading(first_row):
        return []
    names = split_line(rows.comments[-1].strip().lstrip("#%/ "), rows.separator)
    return names if len(names) == len(first_row) and _has_heading(names) else []


def _is_header(rows: Rows, sample: list[list[str]], start: int) -> bool:
    first, *body = sample
    if any(_tops_numbers(cell, place, body) for place, cell in enumerate(first)):
        return True
    if not body:
        return _has_heading(first) or not first[0]
    if not first[0] and len(first) > 2 and all(first[1:]) and is_number(body[0][0]):
        return True  # pandas leaves its row numbers without a heading.
    everything = np.arange(start + 1, min(len(rows), limits.MAX_NODES))
    ends = pd.concat([rows.column(place, everything) for place in (0, 1)])
    if ends.isin([cell for cell in first[:2] if cell]).any():
        return _names_both_ends(first) and sum(map(headings.is_heading, first)) > 2
    if _has_heading(first) or headings.named(headings.NODE_ID, first[:1]):
        return True
    if first[:2] in (["u", "v"], ["i", "j"]):
        return True
    if any(map(is_number, first)):
        return False
    return _numbers_a_word(first, body) or _both_are_strangers(ends)


def _tops_numbers(cell: str, place: int, body: list[list[str]]) -> bool:
    below = [row[place] for row in body if place < len(row) and row[place]]
    is_word = bool(cell) and not is_number(cell) and cell.casefold() not in ("na", "nan", "null")
    return is_word and bool(below) and all(map(is_number, below))


def _numbers_a_word(first: list[str], body: list[list[str]]) -> bool:
    """As in 'gene1, gene2' or 'team A, team B', above cells that look different."""
    stems = {re.sub(r"[\W_]*[12ab]$", "", cell.casefold()) for cell in first[:2]}
    stem = stems.pop()
    return (
        len(first) > 1
        and not stems
        and len(stem) > 1
        and not body[0][0].casefold().startswith(stem)
    )


def _both_are_strangers(ends: pd.Series) -> bool:
    """Whether names recur so often that a first row of two unseen ones is hardly an edge."""
    return len(ends) >= 20 and (ends != "").all() and (~ends.duplicated(keep=False)).mean() < 0.05
