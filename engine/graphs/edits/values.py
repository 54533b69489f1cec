"""Writes a value into some rows of a column."""

import math
from dataclasses import replace

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.molecules import SMILES_COLUMN
from engine.graphs.record import Graph
from engine.graphs.table import MISSING, Categories, Numbers, Table, Texts, Vectors

Cell = str | float | None
"""None and empty text both mean that the value is missing."""


def with_cells(table: Table, name: str, rows: Ints, value: Cell) -> Table:
    """`name` is a column's, or that of one entry of a vector column, such as a word."""
    holders = (one for one in table.columns if isinstance(one, Vectors) and name in one.names)
    column = table.column(name) if name in table.names else next(holders, None)
    match column or table.column(name):
        case Numbers() as numbers:
            values = numbers.values.astype(float)
            values[rows] = as_number(value, name)
            return table.with_column(replace(numbers, values=values))
        case Categories() as categories:
            return table.with_column(with_category(categories, rows, value))
        case Texts() as texts:
            chosen, text = set(rows.tolist()), _as_text(value)
            new = tuple(text if row in chosen else old for row, old in enumerate(texts.texts))
            return table.with_column(replace(texts, texts=new))
        case Vectors() as vectors:
            return table.with_column(_with_entry(vectors, name, rows, as_number(value, name)))


def with_category(column: Categories, rows: Ints, value: Cell) -> Categories:
    """A new category goes last, so that the others keep their codes and colours."""
    text = _as_text(value)
    categories = tuple(dict.fromkeys((*column.categories, text))) if text else column.categories
    codes = column.codes.astype(int)
    codes[rows] = categories.index(text) if text else MISSING
    return Categories(column.name, codes, categories)


def as_number(value: Cell, name: str) -> float:
    """NaN if the value is missing."""
    try:
        number = float(_as_text(value) or "nan")
    except ValueError:
        number = math.inf
    if math.isinf(number):
        raise UserError(f"'{name}' holds numbers such as 1.5, and '{value}' is not one.")
    return number


def without_smiles(graph: Graph) -> Graph:
    """Once its atoms or bonds change, a molecule is no longer the one that its SMILES names."""
    members = graph.members
    if not graph.molecular or members is None or SMILES_COLUMN not in members.table.names:
        return graph
    table = members.table.with_column(Texts(SMILES_COLUMN, ("",) * graph.graph_count))
    return replace(graph, members=replace(members, table=table))


def _as_text(value: Cell) -> str:
    return "" if value is None else str(value).strip()


def _with_entry(column: Vectors, name: str, rows: Ints, number: float) -> Vectors:
    if name not in column.names:
        raise UserError(f"'{name}' holds many numbers. Name one, such as '{column.names[0]}'.")
    matrix = column.matrix.astype(float).tolil()
    matrix[rows, column.names.index(name)] = 0 if math.isnan(number) else number
    return replace(column, matrix=matrix.tocsr())
