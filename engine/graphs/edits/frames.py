"""The node and edge tables as data frames, and the edits that an edited frame stands for.

A frame's index ties its rows to the graph's: a row that is gone was deleted, and a row with a
new index was added.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.graphs.edits.cells import SetEdgeCell, SetNodeCell
from engine.graphs.edits.edges import AddEdge, DeleteEdges, ReconnectEdge, SetEdgeType, SetWeight
from engine.graphs.edits.history import Edit
from engine.graphs.edits.lookup import free_name
from engine.graphs.edits.nodes import AddNode, DeleteNodes, RenameNode, SetDisplayName
from engine.graphs.record import Graph
from engine.graphs.stacking import next_edge_id
from engine.graphs.table import Numbers, Table, Vectors

WIDEST_VECTOR = 16
"""A vector column with more entries than this is left out of the frames."""


class _Row(NamedTuple):
    """A row that was added (`row` is None) or changed, with its new values by heading."""

    row: int | None
    cells: dict[str, Any]


def node_frame(graph: Graph) -> pd.DataFrame:
    values = _values(graph.node_table)
    own = {"id": _texts(graph.node_ids)}
    if graph.node_names is not None and not graph.molecular:
        own["name"] = _texts(graph.node_names)
    return pd.DataFrame({free_name(name, values): cells for name, cells in own.items()} | values)


def edge_frame(graph: Graph) -> pd.DataFrame:
    values = _values(graph.edge_table)
    sources, targets = np.array(graph.node_ids, dtype=object)[graph.edges]
    own = {
        "source": _texts(sources),
        "target": _texts(targets),
        "weight": np.ones(graph.edge_count) if graph.weights is None else graph.weights,
        "type": _texts(graph.types_or_blanks.texts),
    }
    return pd.DataFrame({free_name(name, values): cells for name, cells in own.items()} | values)


def node_frame_edits(graph: Graph, edited: pd.DataFrame) -> list[Edit]:
    """A new row with no id gets the next free number."""
    shown, values = node_frame(graph), _values(graph.node_table)
    id_heading, name_heading = free_name("id", values), free_name("name", values)
    gone = shown.index.difference(edited.index)
    edits: list[Edit] = [DeleteNodes([graph.node_ids[row] for row in gone])] if len(gone) else []
    taken = {*graph.node_ids, *edited[id_heading].dropna().astype(str).str.strip()}
    free_ids = (text for text in map(str, count(graph.node_count)) if text not in taken)
    for row, cells in _differences(shown, edited):
        if row is None:
            node_id = str(cells.pop(id_heading, "")).strip() or next(free_ids)
            edits.append(AddNode(node_id))
        else:
            node_id = graph.node_ids[row]
        if name_heading in cells:
            edits.append(SetDisplayName(node_id, cells[name_heading] or ""))
        edits += [SetNodeCell(node_id, name, cells[name]) for name in cells if name in values]
        if id_heading in cells:
            edits.append(RenameNode(node_id, str(cells[id_heading] or "")))
    return edits


def edge_frame_edits(graph: Graph, edited: pd.DataFrame) -> list[Edit]:
    """A row is passed over until it names both of its ends."""
    shown, values = edge_frame(graph), _values(graph.edge_table)
    source, target, weight, kind = shown.columns[:4]
    gone = shown.index.difference(edited.index)
    edits: list[Edit] = [DeleteEdges(graph.edge_ids[gone].tolist())] if len(gone) else []
    free_ids = count(next_edge_id(graph))
    for row, cells in _differences(shown, edited):
        whole = cells if row is None else shown.loc[row].to_dict() | cells
        start, end = (_node_named(graph, whole.get(heading)) for heading in (source, target))
        if not (start and end):
            continue
        edge_id = next(free_ids) if row is None else int(graph.edge_ids[row])
        if row is None:
            edits.append(AddEdge(start, end, cells.get(kind), cells.get(weight)))
        else:
            if kind in cells:
                edits.append(SetEdgeType([edge_id], cells[kind]))
            if weight in cells:
                edits.append(SetWeight([edge_id], cells[weight]))
            if source in cells or target in cells:
                edits.append(ReconnectEdge(edge_id, start, end))
        edits += [SetEdgeCell(edge_id, name, cells[name]) for name in cells if name in values]
    return edits


def _node_named(graph: Graph, cell: object) -> str:
    text = "" if cell is None else str(cell)
    return text if graph.has_node(text) else text.strip()


def _values(table: Table) -> dict[str, Any]:
    """The label comes first, where it is seen without scrolling."""
    values: dict[str, Any] = {}
    for column in sorted(table.columns, key=lambda one: one.name != table.label):
        if isinstance(column, Numbers):
            values[column.name] = column.values
        elif not isinstance(column, Vectors):
            values[column.name] = _texts(column.texts)
        elif len(column.names) <= WIDEST_VECTOR:
            entries = zip(column.names, column.matrix.toarray().T, strict=True)
            values |= {
                name: cells for name, cells in entries if name not in (*table.names, *values)
            }
    return values


def _texts(texts: Any) -> pd.Series:
    return pd.Series([text or None for text in texts], dtype="str")


def _differences(shown: pd.DataFrame, edited: pd.DataFrame) -> Iterator[_Row]:
    known = edited.index.isin(shown.index)
    after = edited.loc[known, shown.columns].astype(object)
    before = shown.loc[after.index].astype(object)
    differs = (after != before) & ~(after.isna() & before.isna())
    for row in after.index[differs.any(axis=1)]:
        cells = after.loc[row, differs.loc[row]]
        yield _Row(int(row), {name: None if pd.isna(new) else new for name, new in cells.items()})
    for _, cells in edited.loc[~known].iterrows():
        yield _Row(None, cells.dropna().to_dict())
