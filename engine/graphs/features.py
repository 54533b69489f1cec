"""Turns a table's columns into named features, with scaling learned from training rows alone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors

MOST_CATEGORIES = 500
MOST_WORDS = 2000
_WORD = re.compile(r"\w+")
_Kind = TypeVar("_Kind", bound=Column)


@dataclass(frozen=True)
class Scaled:
    """A number as its distance from the training mean; a missing one counts as the mean."""

    column: str
    mean: float
    spread: float
    flags_missing: bool

    @classmethod
    def fit(cls, column: Numbers, rows: Ints) -> Scaled:
        values = column.values[rows]
        known = values[np.isfinite(values)]
        flags_missing = len(known) < len(values)
        # Yes/no columns stay as they are, so that zero keeps meaning "absent".
        if np.isin(known, (0, 1)).all():
            return cls(column.name, 0.0, 1.0, flags_missing)
        mean = float(known.mean())
        spread = float(known.std()) if np.ptp(known) > 0 else max(abs(mean), 1.0)
        return cls(column.name, mean, spread, flags_missing)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.column, f"{self.column} is missing")[: 1 + self.flags_missing]

    def encode(self, table: Table) -> sparse.csr_array:
        return self.encode_values(_column(table, self.column, Numbers, "numbers").values)

    def encode_values(self, values: Floats) -> sparse.csr_array:
        missing = ~np.isfinite(values)
        scaled = np.where(missing, 0.0, (values - self.mean) / self.spread)
        return sparse.csr_array(np.column_stack([scaled, missing][: len(self.names)]))


@dataclass(frozen=True)
class OneHot:
    """One yes/no feature for each category."""

    column: str
    categories: tuple[str, ...]

    @classmethod
    def fit(cls, column: Categories, rows: Ints) -> OneHot:
        codes = column.codes[rows]
        counts = np.bincount(codes[codes >= 0], minlength=len(column.categories))
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])
        return cls(column.name, tuple(column.categories[code] for code in kept))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.column} = {category}" for category in self.categories)

    def encode(self, table: Table) -> sparse.csr_array:
        column = table.column(self.column)
        # Another file may hold the same values, yet too few repeats to be read as categories.
        if isinstance(column, Texts):
            column = Categories.from_texts(column.name, column.texts)
        if not isinstance(column, Categories):
            raise _wrong_kind(self.column, "categories")
        return self.encode_column(column)

    def encode_column(self, column: Categories) -> sparse.csr_array:
        return one_hot(
            positions_in(self.categories, (*column.categories, None))[column.codes],
            len(self.categories),
        )


@dataclass(frozen=True)
class Words:
    """One yes/no feature for each of the commonest words in the training rows."""

    column: str
    vocabulary: tuple[str, ...]

    @classmethod
    def fit(cls, column: Texts, rows: Ints) -> Words:
        counts = Counter(word for row in rows.tolist() for word in _words(column.texts[row]))
        return cls(column.name, tuple(sorted(word for word, _ in counts.most_common(MOST_WORDS))))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.column}: {word}" for word in self.vocabulary)

    def encode(self, table: Table) -> sparse.csr_array:
        column = table.column(self.column)
        if not isinstance(column, Texts | Categories):
            raise _wrong_kind(self.column, "text")
        words = [_words(text) for text in column.texts]
        rows = np.repeat(np.arange(len(words)), [len(found) for found in words])
        slots = positions_in(self.vocabulary, (word for found in words for word in found))
        return _indicators(rows, slots, (len(words), len(self.vocabulary)))


@dataclass(frozen=True)
class Verbatim:
    """A block of vectors, matched by name so that their order in a new file does not matter."""

    column: str
    names: tuple[str, ...]
    rows_sum_to_one: bool

    def encode(self, table: Table) -> sparse.csr_array:
        column = _column(table, self.column, Vectors, "vectors")
        matrix = column.matrix
        if column.names != self.names:
            slots = positions_in(column.names, self.names)
            if (slots < 0).any():
                absent = self.names[int(np.argmin(slots))]
                raise UserError(f"The model reads the feature '{absent}', which this graph lacks.")
            matrix = matrix[:, slots]
        if self.rows_sum_to_one:
            totals = abs(matrix).sum(axis=1)
            matrix = sparse.diags_array(1 / np.where(totals > 0, totals, 1)) @ matrix
        return sparse.csr_array(matrix)


ColumnEncoder = Scaled | OneHot | Words | Verbatim


def fit_columns(table: Table, rows: Ints, normalise_rows: bool = True) -> tuple[ColumnEncoder, ...]:
    """An encoder for each feature column, which has looked at `rows` and no others."""
    return tuple(_fit_column(column, rows, normalise_rows) for column in table.feature_columns)


def _fit_column(column: Column, rows: Ints, normalise_rows: bool) -> ColumnEncoder:
    match column:
        case Numbers():
            return Scaled.fit(column, rows)
        case Categories():
            return OneHot.fit(column, rows)
        case Texts():
            return Words.fit(column, rows)
        case Vectors():
            return Verbatim(
                column.name, column.names, normalise_rows and column.scaling == "row-sum"
            )


def side_by_side(blocks: Sequence[sparse.csr_array], row_count: int) -> sparse.csr_array:
    if not blocks:
        return sparse.csr_array((row_count, 0), dtype=np.float32)
    joined = (
        blocks[0] if len(blocks) == 1 else sparse.hstack(blocks, format="csr", dtype=np.float32)
    )
    return sparse.csr_array(joined, dtype=np.float32)


def positions_in(known: Sequence[str], wanted: Iterable[str | None]) -> Ints:
    """Where each wanted name stands among the known ones; -1 if it is not there."""
    position: dict[str | None, int] = {name: index for index, name in enumerate(known)}
    return np.array([position.get(name, -1) for name in wanted], dtype=np.int64)


def one_hot(slots: Ints, width: int) -> sparse.csr_array:
    """A row for each slot, with a 1 there; all zeros where the slot is -1."""
    return _indicators(np.arange(len(slots)), slots, (len(slots), width))


def _indicators(rows: Ints, slots: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    found = slots >= 0
    return sparse.csr_array((np.ones(found.sum()), (rows[found], slots[found])), shape=shape)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.lower())))


def _column(table: Table, name: str, kind: type[_Kind], held: str) -> _Kind:
    column = table.column(name)
    if not isinstance(column, kind):
        raise _wrong_kind(name, held)
    return column


def _wrong_kind(name: str, held: str) -> UserError:
    return UserError(
        f"The column '{name}' held {held} when the model was trained, and now does not."
    )
