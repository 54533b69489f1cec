"""A table with one row for each node, and how it joins the nodes that the graph's file has."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.readers import headings
from engine.graphs.readers.draft import Cells, Draft, Nodes, numbered_cells
from engine.graphs.readers.numbers import find_decimal, gaps, is_number
from engine.graphs.readers.reading import Account, counted, first_rows, quoted
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.sheet import Sheet, find_sheet, sample_rows, title_length
from engine.graphs.readers.units import without_units_row


def mentioned_ids(draft: Draft) -> pd.Index:
    """The nodes that edges and hyperedges name, in the order in which they first appear."""
    count = len(draft.sources)
    ends = pd.concat([draft.sources, draft.targets], ignore_index=True)
    parts = [ends.take(np.arange(2 * count).reshape(2, count).T.ravel())]
    if draft.memberships is not None:
        parts.append(draft.memberships.node_ids)
    ids = pd.Index(pd.concat(parts).unique())
    return ids[ids != ""]


def all_nodes(draft: Draft, table: Rows | None, account: Account) -> Nodes:
    """Every node once: the file's own, then the table's, then those that only an edge names."""
    mentioned = mentioned_ids(draft)
    limits.check_counts(draft.cells.file, nodes=len(mentioned))
    _note_twin_ids(mentioned, account)
    nodes = draft.nodes and _each_once(draft.nodes, account)
    if table is not None:
        known = mentioned if nodes is None else mentioned.union(pd.Index(nodes.ids), sort=False)
        listed = _each_once(_read_table(table, known, account), account)
        nodes = listed if nodes is None else _joined(nodes, listed, account)
    if nodes is None:
        ids = pd.Series(mentioned, dtype="str")
        return Nodes(ids, numbered_cells({}, len(ids), draft.cells.file, "node"))
    unlisted = mentioned.difference(pd.Index(nodes.ids), sort=False)
    if len(unlisted) and len(nodes.cells.frame.columns):
        account.report.note(
            f"{counted(len(unlisted), 'node')} named by an edge had no row of values, and "
            f"got none: {quoted(unlisted)}."
        )
    return _with_parents(_extended(nodes, unlisted), account)


def parent_column(nodes: Nodes, account: Account) -> str:
    names = nodes.cells.frame.columns.tolist()
    free = headings.apart_from(names, account.asked.label_names)
    return headings.choose(account.asked.parent, names, headings.named(headings.PARENT, free))


def _note_twin_ids(ids: pd.Index, account: Account) -> None:
    """pandas writes 1 as 1.0 throughout a column that has a gap, which splits each node in two."""
    stems = ids[ids.str.endswith(".0")].str.removesuffix(".0")
    if len(stems) and len(twins := stems.intersection(ids)):
        account.report.note(
            f"Ids are text, so '{twins[0]}' and '{twins[0]}.0' are two nodes. "
            "If they are one, write the ids alike in both columns."
        )


def _with_parents(nodes: Nodes, account: Account) -> Nodes:
    """A parent needs no row of its own."""
    if not (column := parent_column(nodes, account)):
        return nodes
    parents = nodes.cells.frame[column]
    named = pd.Index(parents[~gaps(parents)].unique())
    return _extended(nodes, named.difference(pd.Index(nodes.ids), sort=False))


def _read_table(rows: Rows, known: pd.Index, account: Account) -> Nodes:
    header = account.asked.node_header
    if header is not False:
        rows = without_units_row(rows, account.report, known)
    if header is None:
        sample = sample_rows(rows)
        header = _has_header(sample[title_length(sample) :], known)
    sheet = find_sheet(rows, header, account.report)
    if sheet.cells.empty:
        raise UserError(f"'{rows.file}' has no rows of nodes. Choose another file, or none.")
    id_column = _id_column(sheet, known, account)
    last = sheet.cells[id_column].iloc[-1]
    if last.casefold() in ("total", "sum", "grand total") and last not in known:
        account.report.reject(rows.file, "a row of totals", sheet.cells.index[-1:])
        sheet = replace(sheet, cells=sheet.cells.iloc[:-1])
    frame = sheet.cells.drop(columns=id_column)
    account.settle(node_id=id_column, node_header=sheet.header)
    account.offer(node_columns=sheet.names)
    account.node_preview = first_rows(sheet.cells)
    decimal = find_decimal(frame, rows.separator, account)
    return Nodes(sheet.cells[id_column], Cells(frame, rows.file, decimal=decimal))


def _has_header(sample: list[list[str]], known: pd.Index) -> bool:
    """A first row that names a node, or shares a value with a later row, is a node's row."""
    first, *body = sample
    for place, cell in enumerate(first[:3]):
        below = [row[place] for row in body if place < len(row)]
        if cell in known and cell not in below:
            return False
    if any(map(headings.is_heading, first[:50])):
        return True
    values = {(place, cell) for row in body for place, cell in enumerate(row[:50]) if cell}
    return not is_number(first[0]) and not values & set(enumerate(first))


def _id_column(sheet: Sheet, known: pd.Index, account: Account) -> str:
    """The column that names the most nodes of the graph; of equals, the one called an id."""
    candidates = [*headings.named(headings.NODE_ID, sheet.names), *sheet.names[:12]]
    if account.asked.node_id:
        candidates = [headings.choose(account.asked.node_id, sheet.names, ())]
    # pandas' isin walks a text column in Python.
    found = {
        name: int(np.sum(known.get_indexer(sheet.cells[name].unique()) >= 0))
        for name in dict.fromkeys(candidates)
    }
    best = next(name for name in found if found[name] >= 0.5 * max(found.values()))
    if len(known) and not found[best]:
        raise UserError(
            f"No id in '{sheet.file}' names a node of the graph. Its column '{best}' holds "
            f"{quoted(sheet.cells[best][:3].tolist())}, and the graph has {quoted(known[:3])}. "
            "Check that the two files belong together, and that the id column is there."
        )
    return best


def _each_once(nodes: Nodes, account: Account) -> Nodes:
    cells, ids = nodes.cells, nodes.ids.to_numpy()
    nameless, repeated = ids == "", nodes.ids.duplicated().to_numpy()
    lines = cells.frame.index
    account.report.reject(cells.file, "no node id", lines[nameless], cells.unit)
    reason = "the node is listed earlier"
    account.report.reject(cells.file, reason, lines[repeated & ~nameless], cells.unit)
    return _take(nodes, np.flatnonzero(~nameless & ~repeated))


def _take(nodes: Nodes, rows: np.ndarray) -> Nodes:
    if len(rows) == len(nodes.ids):
        return nodes
    return Nodes(
        nodes.ids.iloc[rows],
        replace(nodes.cells, frame=nodes.cells.frame.iloc[rows]),
        None if nodes.positions is None else nodes.positions[rows],
        tuple(column.take(rows) for column in nodes.columns),
    )


def _extended(nodes: Nodes, new_ids: pd.Index) -> Nodes:
    if not len(new_ids):
        return nodes
    if nodes.columns:
        raise UserError(
            f"'{nodes.cells.file}' has no node {quoted(new_ids)}. Remove such rows from the table."
        )
    ids = pd.concat([nodes.ids, pd.Series(new_ids, dtype="str")], ignore_index=True)
    frame = nodes.cells.frame.reset_index(drop=True).reindex(ids.index, fill_value="")
    positions = nodes.positions
    if positions is not None:
        positions = np.vstack([positions, np.full((len(new_ids), 2), np.nan)])
    return Nodes(ids, replace(nodes.cells, frame=frame), positions)


def _joined(own: Nodes, listed: Nodes, account: Account) -> Nodes:
    """The table's columns, then those of the graph's file that it does not replace."""
    nodes = _extended(own, pd.Index(listed.ids).difference(pd.Index(own.ids), sort=False))
    added = listed.cells.frame.set_axis(pd.Index(listed.ids)).reindex(nodes.ids, fill_value="")
    kept = nodes.cells.frame
    if replaced := [name for name in kept.columns if name in added.columns]:
        account.report.note(f"The node table replaces the graph's own {quoted(replaced)}.")
    frame = pd.concat([added.set_axis(kept.index), kept.drop(columns=replaced)], axis=1)
    columns = tuple(column for column in nodes.columns if column.name not in frame.columns)
    return replace(nodes, cells=replace(listed.cells, frame=frame), columns=columns)
