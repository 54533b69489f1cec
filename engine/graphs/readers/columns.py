"""Works out what a column of text cells holds: numbers, categories, free text or vectors."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from engine.graphs.readers import headings
from engine.graphs.readers.numbers import gaps, parse_numbers
from engine.graphs.readers.reading import Report, counted, quoted
from engine.graphs.readers.units import without_unit
from engine.graphs.roles import is_label_name
from engine.graphs.table import MISSING, Categories, Column, Numbers, Texts, Vectors

_FEW_CATEGORIES = 20
_LONGEST_CATEGORY = 60
_BAG_OF_WORDS = 64
"""From this many yes/no columns on, they are kept as one sparse block."""
_LIST_MARKS = r"[\s,;]+"
_FAILED_SUM = r"#[a-z/0]+[!?]|[+-]?inf(inity)?"
_NO_CATEGORY = ("n/a", "#n/a", "nan", "null", "?")


def infer_column(name: str, cells: pd.Series, decimal: str, report: Report) -> Column:
    bare = without_unit(name, cells, decimal, report)
    if (values := _numbers(name, bare, decimal, report)) is not None:
        return Numbers(name, values)
    if (vectors := _vectors(name, cells)) is not None:
        return vectors
    filled = cells[cells != ""]
    count = filled.nunique()
    repeats = count < len(filled) and count <= max(_FEW_CATEGORIES, len(filled) / 2)
    if repeats and (count <= _FEW_CATEGORIES or filled.str.len().mean() <= _LONGEST_CATEGORY):
        cells = cells.mask(cells.str.lower().isin(_NO_CATEGORY), "")
        return categories(name, one_spelling(name, cells, report))
    return Texts(name, tuple(cells.tolist()))


def categories(name: str, cells: pd.Series) -> Categories:
    codes, names = pd.factorize(cells.mask(cells == ""), sort=True)
    return Categories(name, np.where(codes < 0, MISSING, codes), tuple(names))


def one_spelling(name: str, cells: pd.Series, report: Report) -> pd.Series:
    """Write 'yes' and 'YES' alike. Short codes such as 'Aa' and 'aa' stay apart."""
    usual: dict[str, str] = {}
    respelled = {}
    for text in cells.value_counts().index:
        if (len(text) > 2 or text.lower() == "no") and usual.setdefault(text.lower(), text) != text:
            respelled[text] = usual[text.lower()]
    if not respelled:
        return cells
    text, spelling = next(iter(respelled.items()))
    report.note(f"Letter case was ignored in '{name}': '{text}' counts as '{spelling}'.")
    return cells.map(respelled).fillna(cells).astype("str")


def bundle_words(columns: Sequence[Column], apart: Collection[str]) -> tuple[Column, ...]:
    """Gather a great many 0/1 columns into one block, which trains much faster."""
    free = set(headings.apart_from((column.name for column in columns), apart))
    words = {
        column.name: column.values
        for column in columns
        if isinstance(column, Numbers) and column.name in free and not is_label_name(column.name)
        if ((column.values == 0) | (column.values == 1)).all()
    }
    if len(words) < _BAG_OF_WORDS:
        return tuple(columns)
    others = [column for column in columns if column.name not in words]
    name = headings.distinct([*(column.name for column in others), "features"])[-1]
    matrix = sparse.csr_array(np.array(list(words.values()), dtype=np.float32).T)
    return (Vectors(name, matrix, tuple(words)), *others)


def _numbers(name: str, cells: pd.Series, decimal: str, report: Report) -> np.ndarray | None:
    values = parse_numbers(cells, decimal)
    unread = np.isnan(values)
    if unread.any():
        unread &= ~gaps(cells)
    if unread.any():
        known = values[np.isfinite(values)]
        words = int((~cells[unread].str.fullmatch(_FAILED_SUM, case=False)).sum())
        # A word among a few whole numbers is one more category; among measurements, a slip.
        is_quantity = (known % 1 != 0).any() or len(np.unique(known)) > min(50, len(known) / 2)
        if words > (len(known) / 2 if is_quantity else 0):
            return None
    if cells.str.fullmatch(r"0\d+").any():
        return None  # Codes such as 007.
    if unread.any():
        report.note(
            f"In '{name}', {counted(int(unread.sum()), 'cell')} held no number and "
            f"became missing: {quoted(cells[unread].unique()[:6].tolist())}."
        )
    return values


def _vectors(name: str, cells: pd.Series) -> Vectors | None:
    """Cells such as '[0.1, 0.7]' or '0,0,1', all of one length."""
    if not len(cells) or not re.fullmatch(
        r"\[[-+\d.eE\s,]+\]|[-+\d.eE]+([ ,;]+[-+\d.eE]+){2,}", cells.iloc[0]
    ):
        return None
    try:
        rows = [re.split(_LIST_MARKS, cell.strip("[] ")) for cell in cells.tolist()]
        matrix = np.array(rows, dtype=np.float32)
    except ValueError:
        return None
    names = tuple(f"{name} {place + 1}" for place in range(matrix.shape[1]))
    return Vectors(name, sparse.csr_array(matrix), names) if np.isfinite(matrix).all() else None
