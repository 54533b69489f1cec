"""Reads Hopscope's own exports back exactly, by the description that they carry."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from engine.graphs import description as descriptions
from engine.graphs.description import ColumnSpec, Description, MembersSpec, TableSpec
from engine.graphs.readers.choices import Choices
from engine.graphs.readers.columns import infer_column
from engine.graphs.readers.draft import Cells, Draft, Memberships, Nodes, numbered_cells, texts
from engine.graphs.readers.numbers import parse_numbers
from engine.graphs.readers.reading import Account
from engine.graphs.record import Graph, Members
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors


def stated_choices(description: Description) -> Choices:
    return Choices(
        weight=description.weight,
        edge_type=description.edge_types.heading if description.edge_types else "",
        display_name=description.display_name,
        parent="",
        keep_repeats=True,
    )


def prepare(draft: Draft, account: Account) -> Draft:
    assert draft.description is not None
    description = draft.description
    stated = stated_choices(description)
    account.assume(stated)
    memberships = None
    if (hyperedges := description.hyperedges) is not None:
        pairs = [(node, one.id) for one in hyperedges for node in one.nodes]
        memberships = Memberships.from_pairs(pairs, {one.id: one.weight for one in hyperedges})
        if (memberships.node_ids == "").any():
            raise descriptions.damaged(draft.cells.file)
    return replace(
        draft,
        name=description.name,
        directed=description.directed if draft.directed is None else draft.directed,
        cells=_with_headings(draft.cells, [stated.weight, stated.edge_type]),
        memberships=memberships,
    )


def prepare_nodes(nodes: Nodes, description: Description) -> Nodes:
    wanted = [description.display_name, *(description.position or ())]
    return replace(nodes, cells=_with_headings(nodes.cells, wanted))


def restore(
    graph: Graph, description: Description, nodes: Nodes, edge_cells: Cells, account: Account
) -> Graph:
    try:
        return _restore(graph, description, nodes, edge_cells, account)
    except (ValueError, IndexError, KeyError, OverflowError) as error:
        raise descriptions.damaged(edge_cells.file) from error


def _restore(
    graph: Graph, description: Description, nodes: Nodes, edge_cells: Cells, account: Account
) -> Graph:
    cells, positions = nodes.cells, nodes.positions
    if description.position is not None:
        axes = description.position
        also_columns = {column.heading for column in description.nodes.columns}
        positions = np.column_stack(
            [parse_numbers(cells.frame[axis], cells.decimal) for axis in axes]
        )
        cells = replace(cells, frame=cells.frame.drop(columns=list(set(axes) - also_columns)))
    types = graph.edge_types
    if (
        types is not None
        and description.edge_types
        and types.name == description.edge_types.heading
    ):
        types = _categories(description.edge_types, texts(types.texts))
    graph = replace(
        graph,
        node_table=_table(description.nodes, cells, account),
        edge_table=_table(description.edges, edge_cells, account),
        edge_types=types,
        positions=positions if positions is not None and np.isfinite(positions).any() else None,
        molecular=description.molecular,
        dataset=description.dataset,
        source=description.source,
        notes=description.notes,
    )
    if description.edge_ids is not None and len(description.edge_ids) == graph.edge_count:
        graph = replace(graph, edge_ids=np.array(description.edge_ids, dtype=np.int64))
    if description.members is not None:
        graph = _as_collection(graph, description.members, account)
    if description.split is None:
        return graph
    if len(description.split) != (graph.graph_count if graph.members else graph.node_count):
        account.report.note("The stored split no longer fits the nodes, and was left out.")
        return graph
    return replace(graph, split=np.array(description.split, dtype=np.int64))


def _as_collection(graph: Graph, spec: MembersSpec, account: Account) -> Graph:
    """In the file, a node's id begins with its graph's row and a slash."""
    parts = [node_id.partition("/") for node_id in graph.node_ids]
    of_node = np.array([int(part[0]) for part in parts], dtype=np.int64)
    in_order = (np.diff(of_node, prepend=0, append=len(spec.ids) - 1) >= 0).all() or not len(parts)
    sizes_fit = all(len(cells) == len(spec.ids) for cells in spec.cells.values())
    if not in_order or not sizes_fit or (of_node[graph.edges[0]] != of_node[graph.edges[1]]).any():
        raise ValueError("the graphs of the collection are mixed up")
    columns = {heading: texts(cells) for heading, cells in spec.cells.items()}
    table = _table(spec.table, numbered_cells(columns, len(spec.ids), "", "graph"), account)
    return replace(
        graph, node_ids=tuple(part[2] for part in parts), members=Members(spec.ids, of_node, table)
    )


def _with_headings(cells: Cells, wanted: Iterable[str | None]) -> Cells:
    """A column that is empty throughout leaves no trace in most formats."""
    absent = [name for name in dict.fromkeys(wanted) if name and name not in cells.frame.columns]
    blank = pd.DataFrame("", index=cells.frame.index, columns=absent, dtype="str")
    return replace(cells, frame=pd.concat([cells.frame, blank], axis=1)) if absent else cells


def _table(spec: TableSpec, cells: Cells, account: Account) -> Table:
    known = [column.heading for column in spec.columns]
    frame = _with_headings(cells, known).frame
    columns = [_column(column, frame[column.heading], cells.decimal) for column in spec.columns]
    for name in frame.columns.difference(known, sort=False):
        columns.append(infer_column(name, frame[name], cells.decimal, account.report))
    return Table(tuple(columns), spec.features, spec.label)


def _column(spec: ColumnSpec, cells: pd.Series, decimal: str) -> Column:
    if spec.kind == "numbers":
        return Numbers(spec.name, parse_numbers(cells, decimal))
    if spec.kind == "texts":
        return Texts(spec.name, tuple(cells.tolist()))
    if spec.kind == "categories":
        return _categories(spec, cells)
    entries = [cell.split() for cell in cells.tolist()]
    pairs = np.array([entry.split("=") for row in entries for entry in row], dtype=float).reshape(
        -1, 2
    )
    rows = np.repeat(np.arange(len(entries)), [len(row) for row in entries])
    shape = (len(entries), len(spec.names))
    matrix = sparse.csr_array((pairs[:, 1], (rows, pairs[:, 0].astype(np.int64))), shape)
    return Vectors(spec.name, matrix, spec.names, spec.scaling)


def _categories(spec: ColumnSpec, cells: pd.Series) -> Categories:
    names = tuple(dict.fromkeys((*spec.names, *cells[cells != ""].unique())))
    return Categories(spec.name, pd.Index(names, dtype="str").get_indexer(cells), names)
