"""Units of measurement, as a row beside the header or typed after each number."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container

import numpy as np
import pandas as pd

from engine.graphs.readers import headings
from engine.graphs.readers.matrix_shape import looks_like_matrix, matrix_start
from engine.graphs.readers.numbers import (
    MEASUREMENT,
    gaps,
    is_gap,
    is_number,
    is_word,
    parse_numbers,
)
from engine.graphs.readers.reading import Report, quoted
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import sample_rows, title_length

_ROW_NAME = re.compile(r"\W*units?\W*", re.I)
_MOST_MIXED_UNITS = 3


def without_units_row(rows: Rows, report: Report, node_ids: Container[str] = ()) -> Rows:
    """Such a row hides that the columns hold numbers, which every guess at the layout rests on."""
    sample = sample_rows(rows)
    for start in dict.fromkeys((matrix_start(sample), title_length(sample))):
        if len(sample) < start + 3:
            continue
        header, second, *body = sample[start:]
        if not _holds_units(second, header, body) or any(cell in node_ids for cell in second):
            continue
        if all(map(is_gap, second)) and _completes_a_matrix(header, body, len(rows) - start):
            continue
        # A matrix has one unit, and as many names as rows.
        is_names = _variety(second) == len(rows) - start - 2 == len(header) > 2
        is_names &= all(map(is_word, second)) and not _has_headings(header)
        number = start if is_names or _variety(header) == 1 < _variety(second) else start + 1
        cells = [cell for cell in dict.fromkeys(sample[number]) if cell]
        reason = f"taken for {'a title or ' * (number == start)}a row of units ({quoted(cells)})"
        report.reject(rows.file, reason, [rows.lines[number]])
        return rows.without(number)
    return rows


def without_matrix_unit(rows: Rows, report: Report) -> Rows:
    """With bare numbers for entries such as '12 km', if that makes the table a matrix."""
    cells = [cell for row in sample_rows(rows)[:20] for cell in row[:20] if not is_gap(cell)]
    matches = (re.fullmatch(MEASUREMENT, cell) for cell in cells)
    units = Counter(match[2] for match in matches if match)
    if units.total() <= len(cells) / 4:
        return rows
    [(unit, _)] = units.most_common(1)
    bare = rows.rewritten(f"^([-+−]?[0-9][0-9.,]*) ?{unit}$", r"\1")
    if not looks_like_matrix(without_units_row(bare, Report())):
        return rows
    report.note(f"The matrix was read as numbers, without the unit '{unit}'.")
    return bare


def without_unit(name: str, cells: pd.Series, decimal: str, report: Report) -> pd.Series:
    """The bare numbers of cells such as '1.5 kg', if all have the same unit."""
    first = next((cell for cell in cells[:20].tolist() if not is_gap(cell)), "")
    if not re.fullmatch(MEASUREMENT, first):
        return cells
    filled = cells[~gaps(cells)]
    # '3A' and '4th' are codes.
    if not filled.str.fullmatch(MEASUREMENT).all() or not filled.str.contains("[ .,]").any():
        return cells
    numbers = cells.str.replace(MEASUREMENT, r"\1", regex=True)
    if np.isnan(parse_numbers(numbers[~gaps(cells)], decimal)).any():
        return cells
    units = filled.str.replace(MEASUREMENT, r"\2", regex=True).unique().tolist()
    if len(units) == 1:
        report.note(f"'{name}' was read as numbers, without the unit '{units[0]}'.")
        return numbers
    if len(units) <= _MOST_MIXED_UNITS:
        report.note(
            f"'{name}' was not read as numbers, since it mixes {quoted(units)}. "
            "If these are units, convert the values to one of them."
        )
    return cells


def _holds_units(row: list[str], header: list[str], body: list[list[str]]) -> bool:
    """Whether the row has no numbers, and words only between a heading and numbers."""
    if any(map(is_number, row)) or not (any(map(is_word, header)) or _counts(header)):
        return False
    # R gives the row names no cell in the header.
    if len(row) > len(header) + (not row[0]):
        return False
    units = {
        cell
        for place, (cell, heading) in enumerate(zip(row, header, strict=False))
        if cell and heading and _is_numeric([one[place] for one in body if place < len(one)])
    }
    rest = row[1:] if _ROW_NAME.fullmatch(row[0]) else row
    return bool(units) and all(cell in units or is_gap(cell) for cell in rest)


def _completes_a_matrix(header: list[str], body: list[list[str]], height: int) -> bool:
    """Without row names, a row of dashes may be a node that has no edges."""
    first_column = [row[0] for row in body]
    if not header[0] or any(map(is_word, first_column)) or first_column == header[1:]:
        return False
    return height - len(header) in (0, 1) and not _has_headings(header)


def _has_headings(row: list[str]) -> bool:
    return sum(map(headings.is_heading, row[:50])) > 1


def _is_numeric(cells: list[str]) -> bool:
    return any(map(is_number, cells)) and not any(map(is_word, cells))


def _counts(header: list[str]) -> bool:
    names = [cell for cell in header if cell]
    countings = ([str(first + step) for step in range(len(names))] for first in (0, 1))
    return len(names) > 2 and names in countings


def _variety(row: list[str]) -> int:
    return len(set(row) - {""})
