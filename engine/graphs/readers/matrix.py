"""Adjacency matrices: in a table, in Matrix Market, or as arrays."""

from __future__ import annotations

import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.readers import headings
from engine.graphs.readers.choices import Choices
from engine.graphs.readers.draft import Draft, Nodes, numbered_cells, texts
from engine.graphs.readers.numbers import find_decimal, gaps, is_number, parse_numbers
from engine.graphs.readers.reading import PREVIEW_ROWS, Account, first_rows, quoted
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import sample_rows, title_length
from engine.graphs.readers.upload import Upload

_NO_EDGE = ("", "-", "NA")


def looks_like_matrix(rows: Rows) -> bool:
    sample = sample_rows(rows)
    start = _title_length(sample)
    top, *body = sample[start:]
    height = len(rows) - start
    if len(body) < 1:
        return False
    if _names_come_last(rows, start):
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


def read_matrix(name: str, rows: Rows, account: Account) -> Draft:
    start = _title_length(sample_rows(rows))
    if start:
        account.report.note(f"Skipped the title above the matrix in '{rows.file}'.")
    top, header = rows.row(start), account.asked.header
    if header is None:
        has_extra_row = len(rows) - start == len(top) + 1
        header = has_extra_row or not all(map(is_number, top)) or _is_corner(rows, start)
    body = np.arange(start + header, len(rows))
    size, width = len(body), int(rows.widths[start:].max())
    named_rows = header and size > 0 and (width == size + 1 or not is_number(rows.row(body[0])[0]))
    names = top[len(top) > size or not top[0] :] if header else [str(row) for row in range(size)]
    names_last = header and _names_come_last(rows, start)
    names = top[:size] if names_last else names
    if len(names) != size or width > size + named_rows or not size:
        raise UserError(
            f"'{rows.file}' has {size} rows and {width - named_rows} columns of values, and an "
            "adjacency matrix must be square. Mend it, or read it as an edge list."
        )
    ids = rows.column(size if names_last else 0, body).tolist() if named_rows else names
    places = _places_of_columns(ids, names, rows.file) + (named_rows and not names_last)
    cells = rows.column(np.tile(places, size), np.repeat(body, size))
    decimal = find_decimal(cells.to_frame(), rows.separator, account)
    account.settle(header=header, decimal=decimal)
    first = cells[: PREVIEW_ROWS * size].to_numpy().reshape(-1, size)
    account.preview = first_rows(pd.DataFrame(first, ids[: len(first)], ids))
    values = _entries(cells, decimal, rows, body).reshape(size, size)
    draft = matrix_draft(name, rows.file, sparse.coo_array(np.nan_to_num(values)), texts(ids))
    # A symmetric matrix is often typed as one triangle, with the other left blank.
    filled = ~np.isnan(values)
    is_triangle = not np.triu(filled, 1).any() or not np.tril(filled, -1).any()
    return replace(draft, one_way_hint="") if is_triangle else draft


def _places_of_columns(ids: list[str], names: list[str], file: str) -> np.ndarray:
    """For each row's node, where its column is."""
    if set(ids) != set(names):
        spelling = {node_id.casefold(): node_id for node_id in ids}
        names = [spelling.get(one.casefold(), one) for one in names]
    odd = sorted(set(ids) ^ set(names)) or [one for one, count in Counter(ids).items() if count > 1]
    if odd:
        raise UserError(
            f"The rows and columns of '{file}' must name the same nodes, once each. "
            f"Check {quoted(odd)}."
        )
    return pd.Index(names).get_indexer(ids)


def read_matrix_market(file: Upload, account: Account) -> Draft:
    from scipy.io import mmread

    text = file.text.lstrip()
    banner, _, body = text.partition("\n")
    words = banner.lower().split()
    body = re.sub(r"(?m)^[ \t]*(%.*)?\n", "", body + "\n")
    with file.parsing("Matrix Market", ValueError, OverflowError, RuntimeError, IndexError):
        height, width, *entries = map(int, body[: body.find("\n")].split())
        count = entries[0] if entries else height * width
        limits.check_counts(file.name, nodes=max(height, width), edges=count)
        if "complex" in words or min(height, width, count) < 0:
            raise ValueError("its entries or sizes are not plain numbers")
        # Read as general, a symmetric file gives each edge once, the way round that it is stored.
        kind = "general" if entries else words[4]
        field = "pattern" if words[3] == "pattern" else "real"
        banner = f"%%MatrixMarket matrix {words[2]} {field} {kind}\n"
        matrix = sparse.coo_array(mmread(io.BytesIO((banner + body).encode("ascii"))))
    ids = [str(number + 1) for number in range(height)]
    if height != width:
        account.report.note("The matrix is not square, so its rows and columns are separate nodes.")
        ids = [f"row {one}" for one in ids] + [f"column {one + 1}" for one in range(width)]
        matrix = sparse.coo_array((matrix.data, (matrix.row, matrix.col + height)), (len(ids),) * 2)
        account.assume(Choices(directed=False))
    draft = matrix_draft(file.stem, file.name, matrix, texts(ids))
    return draft if "general" in words else replace(draft, directed=False)


def matrix_draft(name: str, file: str, matrix: sparse.coo_array, ids: pd.Series) -> Draft:
    """Each entry that is not zero is an edge from its row to its column."""
    matrix.eliminate_zeros()
    limits.check_counts(file, nodes=len(ids), edges=matrix.nnz)
    weighted = (matrix.data != 1).any()
    weights = {"weight": pd.Series(matrix.data.astype(float)).astype("str")} if weighted else {}
    return Draft(
        name,
        ids.take(matrix.row),
        ids.take(matrix.col),
        numbered_cells(weights, matrix.nnz, file, "edge"),
        Nodes(ids, numbered_cells({}, len(ids), file, "node")),
        one_way_hint="the matrix is not symmetric",
    )


def _names_the_rows(top: list[str], body: list[list[str]]) -> bool:
    words = {cell.casefold() for cell in top if cell and not is_number(cell)}
    return len(words & {row[0].casefold() for row in body}) > max(1, len(body) / 2)


def _names_come_last(rows: Rows, start: int) -> bool:
    """Whether one more column, after the values, has the header's names for the rows."""
    top, body = rows.row(start), np.arange(start + 1, len(rows))
    size = len(body)
    if size < 2 or len(top) not in (size, size + 1) or any(map(is_number, top[:50])):
        return False
    last = {name.casefold() for name in rows.column(size, body)}
    return len(last) == size and last == {name.casefold() for name in top[:size]}


def _title_length(sample: list[list[str]]) -> int:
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


def _mostly_zero_diagonal(rows: list[list[str]]) -> bool:
    """Tells a small matrix from an edge list that happens to be as wide as it is long."""
    if {cell for row in rows for cell in row} <= {"0", "1"} and len(rows) > 2:
        return True
    return all(not row[place].strip("0.,e+") for place, row in enumerate(rows))


def _entries(cells: pd.Series, decimal: str, rows: Rows, body: np.ndarray) -> np.ndarray:
    values = parse_numbers(cells, decimal)
    if np.isnan(values).any() and (unread := np.isnan(values) & ~gaps(cells)).any():
        place = int(unread.argmax())
        line = rows.lines[body[place // len(body)]]
        raise UserError(
            f"Line {line} of '{rows.file}' holds '{cells.iloc[place]}', and a matrix holds "
            "only numbers. Write 1 for an edge and 0 for none."
        )
    return values
