"""A graph as two plain tables and a description, from which every format is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.graphs.arrays import Floats
from engine.graphs.description import VERSION, ColumnSpec, Description, TableSpec
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors


@dataclass(frozen=True)
class Headings:
    """What a format calls the values that are not columns, and the names it keeps for itself."""

    display_name: str = "label"
    weight: str = "weight"
    edge_type: str = "kind"
    reserved_for_nodes: tuple[str, ...] = ("id",)
    reserved_for_edges: tuple[str, ...] = ("id", "key", "source", "target")
    position_columns: bool = True


class Sheet:
    """Columns under headings that differ in more than letter case."""

    def __init__(self, row_count: int, reserved: Iterable[str] = ()) -> None:
        self.row_count = row_count
        self.columns: dict[str, Floats | list[str]] = {}
        self._taken = {name.casefold() for name in reserved}

    def add(self, name: str, values: Floats | list[str]) -> str:
        plain = " ".join("".join(char if char.isprintable() else " " for char in name).split())
        heading, copy = plain or "column", 1
        while heading.casefold() in self._taken:
            copy += 1
            heading = f"{plain or 'column'} ({copy})"
        self._taken.add(heading.casefold())
        self.columns[heading] = values
        return heading

    def add_column(self, column: Column, heading: str | None = None) -> ColumnSpec:
        name, wanted = column.name, heading or column.name
        match column:
            case Numbers():
                return ColumnSpec(self.add(wanted, column.values.astype(float)), name, "numbers")
            case Texts():
                return ColumnSpec(self.add(wanted, list(column.texts)), name, "texts")
            case Categories():
                return ColumnSpec(
                    self.add(wanted, column.texts), name, "categories", column.categories
                )
        return ColumnSpec(
            self.add(wanted, _entries(column)), name, "vectors", column.names, column.scaling
        )

    def add_table(self, table: Table) -> TableSpec:
        return TableSpec(tuple(map(self.add_column, table.columns)), table.features, table.label)

    def is_numeric(self, heading: str) -> bool:
        return isinstance(self.columns[heading], np.ndarray)

    def records(self) -> Iterator[dict[str, str | float]]:
        """Each row, without its missing values."""
        lists = {
            key: one if isinstance(one, list) else one.tolist() for key, one in self.columns.items()
        }
        for row in range(self.row_count):
            cells = ((heading, values[row]) for heading, values in lists.items())
            yield {heading: cell for heading, cell in cells if cell != "" and cell == cell}

    def frame(self, leading: dict[str, list[str]]) -> pd.DataFrame:
        return pd.DataFrame({**leading, **self.columns})


@dataclass(frozen=True, eq=False)
class Flat:
    node_ids: list[str]
    sources: list[str]
    targets: list[str]
    nodes: Sheet
    edges: Sheet
    description: Description


def flatten(graph: Graph, headings: Headings) -> Flat:
    ids = list(graph.node_ids)
    nodes = Sheet(graph.node_count, headings.reserved_for_nodes)
    edges = Sheet(graph.edge_count, headings.reserved_for_edges)
    names = nodes.add(headings.display_name, list(graph.node_names)) if graph.node_names else ""
    position = None
    if graph.positions is not None and headings.position_columns:
        x, y = graph.positions.astype(float).T
        position = (
            ("x", "y") if _has_position_columns(graph) else (nodes.add("x", x), nodes.add("y", y))
        )
    weight = (
        "" if graph.weights is None else edges.add(headings.weight, graph.weights.astype(float))
    )
    types = (
        None if graph.edge_types is None else edges.add_column(graph.edge_types, headings.edge_type)
    )
    description = Description(
        VERSION,
        graph.name,
        graph.directed,
        nodes.add_table(graph.node_table),
        edges.add_table(graph.edge_table),
        edge_types=types,
        weight=weight,
        display_name=names,
        position=position,
        split=None if graph.split is None or graph.members else tuple(graph.split.tolist()),
        source=graph.source,
        notes=graph.notes,
    )
    sources, targets = ([ids[row] for row in ends] for ends in graph.edges.tolist())
    return Flat(ids, sources, targets, nodes, edges, description)


def _has_position_columns(graph: Graph) -> bool:
    """Whether the positions are already there, as the columns x and y that they were read from."""
    axes = [one for one in graph.node_table.columns if one.name.strip().casefold() in ("x", "y")]
    values = [one.values for one in axes if isinstance(one, Numbers)]
    if [one.name for one in axes] != ["x", "y"] or len(values) < 2 or graph.positions is None:
        return False
    return np.array_equal(np.column_stack(values), graph.positions, equal_nan=True)


def _entries(vectors: Vectors) -> list[str]:
    """Each row's entries that are not zero, as in '3=1.0 17=0.5'."""
    matrix = vectors.matrix
    values = zip(matrix.indices.tolist(), matrix.data.astype(float).tolist(), strict=True)
    entries = [f"{place}={value}" for place, value in values]
    return [" ".join(entries[start:stop]) for start, stop in pairwise(matrix.indptr.tolist())]
