"""Named columns of raw values, for nodes, edges or whole graphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.arrays import Bools, Floats, Ints, freeze_arrays

MISSING = -1


@dataclass(frozen=True, eq=False)
class Numbers:
    """One number a row; NaN where it is missing."""

    name: str
    values: Floats

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Categories:
    """One category a row, as its position in `categories`; `MISSING` where there is none."""

    name: str
    codes: Ints
    categories: tuple[str, ...]

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @classmethod
    def from_texts(cls, name: str, texts: Sequence[str]) -> Self:
        """Categories in sorted order; an empty text is missing."""
        categories = tuple(sorted(set(texts) - {""}))
        code_of = {category: code for code, category in enumerate(categories)}
        codes = np.array([code_of.get(text, MISSING) for text in texts], dtype=np.int64)
        return cls(name, codes, categories)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def known(self) -> Bools:
        return self.codes > MISSING

    @property
    def texts(self) -> list[str]:
        names = (*self.categories, "")
        return [names[code] for code in self.codes.tolist()]

    def take(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Texts:
    """Free text, which becomes word features; empty where it is missing."""

    name: str
    texts: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def known(self) -> Bools:
        return np.array([bool(text) for text in self.texts], dtype=bool)

    def take(self, rows: Ints) -> Self:
        return replace(self, texts=tuple(self.texts[row] for row in rows.tolist()))


@dataclass(frozen=True, eq=False)
class Vectors:
    """Many named numbers a row, kept sparse: a bag of words, or several yes/no labels.

    As features they are used as they stand, or with each row scaled to sum to 1.
    """

    name: str
    matrix: sparse.csr_array
    names: tuple[str, ...]
    scaling: Literal["none", "row-sum"] = "none"

    @classmethod
    def numbered(cls, name: str, noun: str, values: Floats | Ints | sparse.csr_array) -> Self:
        """For entries with no names of their own: 'word 0', 'word 1' and so on."""
        matrix = sparse.csr_array(values, dtype=np.float32)
        return cls(name, matrix, tuple(f"{noun} {place}" for place in range(matrix.shape[1])))

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def known(self) -> Bools:
        return np.ones(len(self), dtype=bool)

    def take(self, rows: Ints) -> Self:
        return replace(self, matrix=self.matrix[rows])


Column = Numbers | Categories | Texts | Vectors


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, and the part that each plays in learning.

    `features` and `label` name columns. A column in neither is kept and shown, and no model
    sees it. The label's type sets the problem: `Categories` for classification, `Numbers` for
    regression, `Vectors` of 0 and 1 for multi-label classification.
    """

    columns: tuple[Column, ...] = ()
    features: tuple[str, ...] = ()
    label: str | None = None

    def __post_init__(self) -> None:
        if len(set(self.names)) < len(self.names):
            raise ValueError(f"column names repeat: {self.names}")
        if self.label in self.features:
            raise ValueError(f"the label {self.label!r} cannot also be a feature")
        for name in (*self.features, *([] if self.label is None else [self.label])):
            self.column(name)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def feature_columns(self) -> tuple[Column, ...]:
        return tuple(self.column(name) for name in self.features)

    @property
    def label_column(self) -> Column | None:
        return None if self.label is None else self.column(self.label)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise no_such_column(name, self.names)

    def with_column(self, new: Column) -> Table:
        """Add a column, or replace the one of the same name."""
        if new.name not in self.names:
            return replace(self, columns=(*self.columns, new))
        return replace(self, columns=tuple(new if c.name == new.name else c for c in self.columns))

    def take(self, rows: Ints) -> Table:
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))


def no_such_column(wanted: str, names: Sequence[str]) -> UserError:
    listed = ", ".join(f"'{name}'" for name in names[:30]) + (", …" if len(names) > 30 else "")
    known = f"The columns are {listed}." if names else "There are no columns to choose from."
    return UserError(f"There is no column named '{wanted}'. {known}")
