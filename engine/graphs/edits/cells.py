"""Edits of the node and edge tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.edits.lookup import edge_rows, free_name, new_name, node_rows
from engine.graphs.edits.values import Cell, with_cells, without_smiles
from engine.graphs.molecules import ELEMENT_COLUMN
from engine.graphs.record import Graph, Part
from engine.graphs.table import MISSING, Categories, Column, Numbers, Table, Texts

TableName = Literal["nodes", "edges"]


@dataclass(frozen=True)
class SetNodeCell:
    id: str
    column: str
    value: Cell

    def apply(self, graph: Graph) -> Graph:
        return _with_node_cells(graph, self.column, node_rows(graph, [self.id]), self.value)


@dataclass(frozen=True)
class SetEdgeCell:
    edge_id: int
    column: str
    value: Cell

    def apply(self, graph: Graph) -> Graph:
        rows = edge_rows(graph, [self.edge_id])
        return replace(
            graph, edge_table=with_cells(graph.edge_table, self.column, rows, self.value)
        )


@dataclass(frozen=True)
class PaintClass:
    """Give nodes a class, or with None take it away. The label column is made if need be."""

    ids: Sequence[str]
    class_name: str | None

    def apply(self, graph: Graph) -> Graph:
        rows, table = node_rows(graph, self.ids), graph.node_table
        label = table.label_column
        if not isinstance(label, Categories):
            if not self.class_name:
                return graph
            label = Categories(
                free_name("class", table.names), np.full(graph.node_count, MISSING), ()
            )
            graph = replace(graph, node_table=replace(table.with_column(label), label=label.name))
        return _with_node_cells(graph, label.name, rows, self.class_name)


@dataclass(frozen=True)
class AddColumn:
    table: TableName
    name: str
    kind: Literal["number", "category", "text"] = "number"
    feature: bool = True

    def apply(self, graph: Graph) -> Graph:
        table = _table(graph, self.table)
        name = new_name(self.name, table.names, "column")
        count = graph.node_count if self.table == "nodes" else graph.edge_count
        blanks: dict[str, Column] = {
            "number": Numbers(name, np.full(count, np.nan)),
            "category": Categories(name, np.full(count, MISSING), ()),
            "text": Texts(name, ("",) * count),
        }
        features = (*table.features, name) if self.feature else table.features
        table = replace(table.with_column(blanks[self.kind]), features=features)
        return _with_table(graph, self.table, table)


@dataclass(frozen=True)
class RemoveColumn:
    table: TableName
    name: str

    def apply(self, graph: Graph) -> Graph:
        table = _table(graph, self.table)
        removed = table.column(self.name)
        rest = Table(
            tuple(column for column in table.columns if column is not removed),
            tuple(name for name in table.features if name != self.name),
            None if table.label == self.name else table.label,
        )
        return _with_table(graph, self.table, rest)


def _table(graph: Graph, which: TableName) -> Table:
    return graph.node_table if which == "nodes" else graph.edge_table


def _with_table(graph: Graph, which: TableName, table: Table) -> Graph:
    if which == "nodes":
        return replace(graph, node_table=table)
    return replace(graph, edge_table=table)


def _with_node_cells(graph: Graph, name: str, rows: Ints, value: Cell) -> Graph:
    edited = replace(graph, node_table=with_cells(graph.node_table, name, rows, value))
    if graph.molecular and name == ELEMENT_COLUMN:
        elements = edited.node_table.column(name)
        if isinstance(elements, Categories):
            edited = without_smiles(replace(edited, node_names=tuple(elements.texts)))
    if name == graph.node_table.label and graph.split is not None and graph.members is None:
        # In a published split, a newly labelled node is there to be learnt from.
        was, now = (one.node_table.column(name).known for one in (graph, edited))
        split = np.select([now & ~was, was & ~now], [Part.TRAIN, Part.UNUSED], graph.split)
        edited = replace(edited, split=split)
    return edited
