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
from engine.graphs.readers.choices import Choices
from engine.graphs.readers.draft import Draft, Nodes, numbered_cells, texts
from engine.graphs.readers.matrix_shape import (
    has_header,
    matrix_start,
    names_come_first,
    names_come_last,
)
from engine.graphs.readers.numbers import find_decimal, gaps, parse_numbers
from engine.graphs.readers.reading import PREVIEW_ROWS, Account, first_rows, quoted
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import sample_rows
from engine.graphs.readers.upload import Upload


def read_matrix(name: str, rows: Rows, account: Account) -> Draft:
    start = matrix_start(sample_rows(rows))
    if start:
        account.report.note(f"Skipped the title above the matrix in '{rows.file}'.")
    top, header = rows.row(start), account.asked.header
    if header is None:
        header = has_header(rows, start)
    body = np.arange(start + header, len(rows))
    size, width = len(body), int(rows.widths[start:].max())
    named_rows = header and (width == size + 1 or names_come_first(rows, body))
    names = top[len(top) > size or not top[0] :] if header else [str(row) for row in range(size)]
    names_last = header and names_come_last(rows, start)
    names = top[:size] if names_last else names
    if len(names) != size or width > size + named_rows or not size:
        raise UserError(
            f"'{rows.file}' has {size} rows and {width - named_rows} columns of values, and an "
            "adjacency matrix must be square. Mend it, or read it as an edge list."
        )
    limits.check_cells(rows.file, size * size)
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
