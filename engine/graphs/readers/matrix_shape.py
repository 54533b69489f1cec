"""Tells an adjacency matrix from other tables, and finds its title and its names."""

from __future__ import annotations

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.readers import headings
from engine.graphs.readers.numbers import is_gap, is_number, is_word
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import sample_rows, title_length

_SMALLEST_TELLING = 4
"""A narrower table of numbers may well be an edge list."""


def looks_like_matrix(rows: Rows) -> bool:
    sample = sample_rows(rows)
    start = matrix_start(sample)
    top, *body = sample[start:]
    height = len(rows) - start
    if len(body) < 1:
        return False
    # A faulty matrix counts too, since it is better refused than read as an edge list.
    if names_come_last(rows, start) or _has_empty_diagonal(top, body, height):
        return True
    numeric = [not is_word(cell) for row in body[:10] for cell in row[1:50]]
    if _names_the_rows(top, body) and sum(numeric) >= 0.7 * len(numeric):
        return True
    if not all(numeric):
        return False
    row_names = [row[0] for row in body]
    names = top[1:] if len(top) == height else top
    if len(names) == height - 1 > 1 and len(set(names)) == len(names):
        named_rows = len(set(row_names)) == len(row_names) and set(row_names) <= set(names)
        has_corner = not is_number(top[0]) or height > 4
        if (named_rows and has_corner) or (len(top) == height and not top[0]):
            return True
    values = _square_of_values(top, body, height)
    if not values or any(map(is_word, [*values[0], *row_names])):
        return False
    is_wide = len(top) > _SMALLEST_TELLING and _is_plainly_square(top, height)
    return is_wide or _has_matrix_pattern(values)


def could_be_matrix(rows: Rows) -> bool:
    """Whether a table is square and mostly numbers, and no headings say what it is."""
    sample = sample_rows(rows)
    start = matrix_start(sample)
    top, *body = sample[start:]
    height = len(rows) - start
    if len(top) < 3 or not _is_plainly_square(top, height):
        return False
    cells = [cell for row in _square_of_values(top, body, height) for cell in row]
    return bool(cells) and sum(map(is_word, cells)) < len(top)


def _is_plainly_square(top: list[str], height: int) -> bool:
    """Without taking a row of numbers for names."""
    return height == len(top) + all(map(is_word, top))


def _square_of_values(top: list[str], body: list[list[str]], height: int) -> list[list[str]]:
    """The rows, less any header, if they are as many as the columns; otherwise none."""
    size = len(top)
    if max(map(len, body), default=0) != size or sum(map(headings.is_heading, top[:50])) > 1:
        return []
    values = [row + [""] * (size - len(row)) for row in (top, *body)]
    if size == height - 1 > 2:
        return values[1:]
    return values if size == height else []


def _names_the_rows(top: list[str], body: list[list[str]]) -> bool:
    words = {cell.casefold() for cell in top if cell and not is_number(cell)}
    return len(words & {row[0].casefold() for row in body}) > max(1, len(body) / 2)


def names_come_last(rows: Rows, start: int) -> bool:
    """Whether one more column, after the values, has mostly the header's names."""
    top, body = rows.row(start), np.arange(start + 1, len(rows))
    size = len(body)
    if size < 2 or len(top) not in (size, size + 1) or any(map(is_number, top[:50])):
        return False
    last = {name.casefold() for name in rows.column(size, body)}
    if len(last & {name.casefold() for name in top[:size] if name}) <= max(1, size / 2):
        return False
    return not names_come_first(rows, body)


def names_come_first(rows: Rows, body: Ints) -> bool:
    return sum(map(is_word, rows.column(0, body))) > len(body) / 2


def has_header(rows: Rows, start: int) -> bool:
    """Names never repeat, so a row with one faulty cell among repeated numbers holds values."""
    top = rows.row(start)
    if len(rows) - start == len(top) + 1 or _is_corner(rows, start):
        return True
    numbers = [cell for cell in top if is_number(cell)]
    return len(numbers) < len(top) and len(set(numbers)) == len(numbers)


def matrix_start(sample: list[list[str]]) -> int:
    for number, row in enumerate(sample[:5]):
        if _names_the_rows(row, sample[number + 1 :]):
            return number
    lone = next((number for number, row in enumerate(sample) if len(row) > 1), 0)
    return lone if not sample[lone][0] else title_length(sample)


def _is_corner(rows: Rows, start: int) -> bool:
    """Whether the first row and the first column both number the nodes."""
    names = rows.row(start)[1:]
    below = rows.column(0, np.arange(start + 1, len(rows))).tolist()
    return names == below and len(set(names)) == len(names) > 3


def _has_matrix_pattern(rows: list[list[str]]) -> bool:
    """Tells a small matrix from an edge list that happens to be as wide as it is long."""
    if {cell for row in rows for cell in row} <= {"0", "1"} and len(rows) > 2:
        return True
    if len(rows) > 2 and rows == [list(column) for column in zip(*rows, strict=True)]:
        return True
    return all(_is_zero(row[place]) or is_gap(row[place]) for place, row in enumerate(rows))


def _has_empty_diagonal(top: list[str], body: list[list[str]], height: int) -> bool:
    """Whether unnamed rows are about square and have no loops, even if a cell is faulty."""
    header = sum(map(is_word, top)) > len(top) / 2
    values, size = (body, height - 1) if header else ([top, *body], height)
    width = max(map(len, values))
    if min(size, width) < _SMALLEST_TELLING or abs(width - size) > 2:
        return False
    if sum(map(headings.is_heading, top[:50])) > 1 or headings.named(headings.SMILES, top[-50:]):
        return False
    if sum(is_word(row[0]) for row in values) > 1:
        return False
    diagonal = [row[place] for place, row in enumerate(values) if place < len(row)]
    odd = [cell for cell in diagonal if not (_is_zero(cell) or is_gap(cell))]
    return len(odd) <= 1 and not any(map(is_number, odd))


def _is_zero(cell: str) -> bool:
    return not cell.strip("0.,eE+")
