"""Tells an adjacency matrix from other tables, and finds its title and its names."""

from __future__ import annotations

import numpy as np

from engine.graphs.readers import headings
from engine.graphs.readers.numbers import is_number
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import sample_rows, title_length

_NO_EDGE = ("", "-", "NA")


def looks_like_matrix(rows: Rows) -> bool:
    sample = sample_rows(rows)
    start = matrix_start(sample)
    top, *body = sample[start:]
    height = len(rows) - start
    if len(body) < 1:
        return False
    if names_come_last(rows, start):
        return True
    numeric = [is_number(cell) or cell in _NO_EDGE for row in body[:10] for cell in row[1:50]]
    if _names_the_rows(top, body) and sum(numeric) >= 0.7 * len(numeric):
        return True  # Perhaps a faulty one, which is better refused than read as an edge list.
    if not all(numeric):
        return False
    row_names = [row[0] for row in body]
    names = top[1:] if len(top) == height else top
    if len(names) == height - 1 > 1 and len(set(names)) == len(names):
        named_rows = len(set(row_names)) == len(row_names) and set(row_names) <= set(names)
        has_corner = not is_number(top[0]) or height > 4
        if (named_rows and has_corner) or (len(top) == height and not top[0]):
            return True
    if len(top) == height - 1 > 2 and all(len(row) == len(top) for row in body):
        if sum(map(headings.is_heading, top[:50])) > 1:
            return False
        return all(map(is_number, row_names)) and _mostly_zero_diagonal(body)
    square = all(len(row) == height for row in (top, *body)) and all(map(is_number, top[1:]))
    numbers = all(map(is_number, [top[0], *row_names]))
    return square and numbers and (height > 4 or _mostly_zero_diagonal([top, *body]))


def _names_the_rows(top: list[str], body: list[list[str]]) -> bool:
    words = {cell.casefold() for cell in top if cell and not is_number(cell)}
    return len(words & {row[0].casefold() for row in body}) > max(1, len(body) / 2)


def names_come_last(rows: Rows, start: int) -> bool:
    """Whether one more column, after the values, has the header's names for the rows."""
    top, body = rows.row(start), np.arange(start + 1, len(rows))
    size = len(body)
    if size < 2 or len(top) not in (size, size + 1) or any(map(is_number, top[:50])):
        return False
    last = {name.casefold() for name in rows.column(size, body)}
    return len(last) == size and last == {name.casefold() for name in top[:size]}


def matrix_start(sample: list[list[str]]) -> int:
    for number, row in enumerate(sample[:5]):
        if _names_the_rows(row, sample[number + 1 :]):
            return number
    lone = next((number for number, row in enumerate(sample) if len(row) > 1), 0)
    return lone if not sample[lone][0] else title_length(sample)


def is_corner(rows: Rows, start: int) -> bool:
    """Whether the first row and the first column both number the nodes."""
    names = rows.row(start)[1:]
    below = rows.column(0, np.arange(start + 1, len(rows))).tolist()
    return names == below and len(set(names)) == len(names) > 3


def _mostly_zero_diagonal(rows: list[list[str]]) -> bool:
    """Tells a small matrix from an edge list that happens to be as wide as it is long."""
    if {cell for row in rows for cell in row} <= {"0", "1"} and len(rows) > 2:
        return True
    return all(not row[place].strip("0.,e+") for place, row in enumerate(rows))
