"""Numbers as people write them: either decimal mark, grouped thousands, a typographic minus."""

from __future__ import annotations

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.graphs.arrays import Bools, Floats
from engine.graphs.readers.reading import Account

MEASUREMENT = r"([-+−]?[0-9][0-9.,]*) ?([A-Za-zµμ°Å][A-Za-zµμ°Å/²³]{0,7})"
"""A number and its unit."""
_PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_ANY_NUMBER = re.compile(r"[+−-]?[.,]?\d[\d.,'’ \u00a0\u202f]*([eE][+-]?\d+)? ?%?")
_WRITTEN = "[-+−(.,€$£ ]*[0-9][-+0-9.,'’eE %€$£)\u00a0\u202f]*"
_GAPS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", ".", "<na>")
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"


def is_number(text: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(text))


def is_gap(text: str) -> bool:
    return text.lower() in _GAPS


def is_word(text: str) -> bool:
    return not (is_number(text) or is_gap(text))


def gaps(cells: pd.Series) -> Bools:
    """The cells that stand for a missing number."""
    return cells.str.lower().isin(_GAPS).to_numpy()


def parse_numbers(cells: pd.Series, decimal: str = ".") -> Floats:
    """Each cell's finite value, or else NaN."""
    values = _plain_numbers(cells) if decimal == "." else np.full(len(cells), np.nan)
    rest = np.isnan(values)
    rest[rest] = cells[rest].str.fullmatch(_WRITTEN).to_numpy()
    if rest.any():
        values[rest] = _written_numbers(cells[rest], decimal)
    values[np.isinf(values)] = np.nan
    return values


def find_decimal(cells: pd.DataFrame, separator: str, account: Account) -> str:
    """The table's decimal mark, from the numbers that can be read in only one way."""
    sample = pd.Series(
        cells.iloc[: 1 + 50_000 // (1 + cells.shape[1])].to_numpy().ravel(), dtype="str"
    )
    sample = sample[sample.str.contains(r"\d[.,]\d")]
    sample = sample.str.replace(f"^{MEASUREMENT}$", r"\1", regex=True)
    doubtful = sample.str.fullmatch(_EITHER_WAY).to_numpy()
    point, comma = (np.isfinite(parse_numbers(sample[~doubtful], mark)).sum() for mark in ".,")
    if account.asked.decimal:
        return account.asked.decimal
    if point or comma or not doubtful.any():
        return "," if comma > point else "."
    example = sample[doubtful].iloc[0]
    decimal = "," if "," in example and separator != "," else "."
    if "," in example or separator == ";":
        value = parse_numbers(pd.Series([example], dtype="str"), decimal)[0]
        account.report.note(
            f"'{example}' could be read in two ways, and was read as {value:g}. "
            "If that is wrong, choose the other decimal mark."
        )
    return decimal


def _plain_numbers(cells: pd.Series) -> Floats:
    with suppress(pa.ArrowInvalid):
        return np.array(pa.array(cells).cast(pa.float64()))
    plain = cells.str.fullmatch(_PLAIN).to_numpy()
    values = np.full(len(cells), np.nan)
    values[plain] = pa.array(cells).filter(plain).cast(pa.float64()).to_numpy()
    return values


def _written_numbers(cells: pd.Series, decimal: str) -> Floats:
    grouping = "[" + ("," if decimal == "." else ".") + "'’ \u00a0\u202f]"
    cells = cells.str.replace("−", "-").str.replace("[ \u00a0]?[%€$£][ \u00a0]?", "", regex=True)
    cells = cells.str.replace(
        r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True
    )  # As accountants write.
    grouped = cells.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({grouping}\d{{3}})+(\{decimal}\d*)?")
    cells = cells.mask(grouped, cells.str.replace(grouping, "", regex=True))
    return _plain_numbers(cells.str.replace(decimal, "."))
