"""Makes the graph record from a draft, whatever format that came from."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs import limits, roles
from engine.graphs.arrays import Floats
from engine.graphs.readers import described, headings
from engine.graphs.readers.choices import Choices
from engine.graphs.readers.columns import bundle_words, infer_column
from engine.graphs.readers.draft import Cells, Draft, Memberships, Nodes
from engine.graphs.readers.edges import settle_edges, without_broken_rows
from engine.graphs.readers.nesting import nested
from engine.graphs.readers.node_table import all_nodes, parent_column
from engine.graphs.readers.numbers import gaps, parse_numbers
from engine.graphs.readers.reading import Account, counted, first_rows, quoted
from engine.graphs.readers.rows import TITLE_ROWS, Rows
from engine.graphs.readers.sheet import sample_rows
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.table import Column, Table, Texts


def assemble(draft: Draft, node_rows: Rows | None, account: Account) -> Graph:
    if draft.description is not None:
        draft = described.prepare(draft, account)
    _show_edges(draft, account)
    if draft.description is None:
        _claim_edge_label(draft, node_rows, account)
    draft = without_broken_rows(draft, account)
    nodes = all_nodes(draft, node_rows, account)
    limits.check_counts(draft.cells.file, nodes=len(nodes.ids), edges=len(draft.sources))
    if not len(nodes.ids) and draft.description is None:
        cause = " ".join(map(str, account.report.rejected)) or "Choose a file that holds a graph."
        raise UserError(f"'{draft.cells.file}' holds no nodes or edges. {cause}")
    ids = pd.Index(nodes.ids)
    edges = settle_edges(draft, ids, account)
    if draft.description is not None:
        nodes = described.prepare_nodes(nodes, draft.description)
    _show_nodes(nodes, account)
    names, nodes = _display_names(nodes, account)
    graph = Graph(
        draft.name,
        tuple(ids.tolist()),
        np.ascontiguousarray(edges.ends),
        np.arange(edges.ends.shape[1]),
        directed=edges.directed,
        weights=edges.weights,
        edge_types=edges.types,
        node_names=names,
        hyperedges=_hyperedges(draft.memberships, ids, account),
    )
    edge_cells = replace(draft.cells, frame=edges.frame)
    if draft.description is not None:
        graph = described.restore(graph, draft.description, nodes, edge_cells, account)
        if draft.inner is not None:
            graph = replace(graph, inner=assemble(draft.inner, None, Account(Choices())))
        return graph
    _note_case_twins(ids, account)
    return _with_guessed_columns(graph, nodes, edge_cells, account)


def _with_guessed_columns(graph: Graph, nodes: Nodes, edge_cells: Cells, account: Account) -> Graph:
    frame, asked = nodes.cells.frame, account.asked
    free = headings.apart_from(frame.columns, asked.label_names)
    parent = parent_column(nodes, account)
    positions, axes = _positions(nodes, free)
    columns = bundle_words(
        _columns(nodes.cells, account), [*asked.label_names, *(asked.features or ())]
    )
    columns = (*nodes.columns, *columns)
    features = tuple(
        name for name in roles.default_features(columns) if name not in (*axes, parent)
    )
    edge_columns = _columns(edge_cells, account)
    label = roles.guess_label([one for one in columns if one.name not in (*axes, parent)])
    edge_label = roles.guess_label(
        [one for one in edge_columns if roles.plain_name(one.name) in ("label", "class")]
    )
    is_table = edge_cells.unit == "line"
    account.guessed_label = label
    graph = replace(
        graph,
        positions=positions,
        node_table=Table(columns, features),
        edge_table=Table(edge_columns, roles.default_features(edge_columns)),
    )
    if is_table and not label and not asked.label:
        account.assume(Choices(edge_label=edge_label))
    account.settle(parent="")
    return nested(graph, frame[parent], account) if parent else graph


def _claim_edge_label(draft: Draft, node_rows: Rows | None, account: Account) -> None:
    """A label that the edges have, and the nodes do not, is neither a weight nor a type."""
    asked = account.asked
    if isinstance(asked.label, str) and asked.label:
        of_nodes = [] if draft.nodes is None else draft.nodes.cells.frame.columns.tolist()
        if node_rows is not None:
            top = sample_rows(node_rows)[:TITLE_ROWS]
            of_nodes += [cell for row in top for cell in row]
            of_nodes += [f"column {place + 1}" for place in range(max(map(len, top)))]
        if headings.apart_from([asked.label], of_nodes) and not headings.apart_from(
            [asked.label], draft.cells.frame.columns
        ):
            asked = replace(asked, label="", edge_label=asked.label)
    if asked.edge_label and not headings.apart_from([asked.edge_label], [asked.weight]):
        asked = replace(asked, weight="")
    account.asked = asked


def _columns(cells: Cells, account: Account) -> tuple[Column, ...]:
    return tuple(
        infer_column(name, cells.frame[name], cells.decimal, account.report) for name in cells.frame
    )


def _show_edges(draft: Draft, account: Account) -> None:
    if not account.offered.columns:
        account.offer(columns=tuple(draft.cells.frame.columns))
    if account.preview is None and len(draft.sources):
        rest = first_rows(draft.cells.frame)
        for name, ends in (("target", draft.targets), ("source", draft.sources)):
            rest.insert(0, headings.distinct([*rest.columns, name])[-1], ends[: len(rest)].tolist())
        account.preview = rest


def _show_nodes(nodes: Nodes, account: Account) -> None:
    if account.node_preview is None and len(nodes.cells.frame.columns):
        rest = first_rows(nodes.cells.frame)
        account.offer(node_columns=tuple(nodes.cells.frame.columns))
        rest.insert(
            0, headings.distinct([*rest.columns, "id"])[-1], nodes.ids.iloc[: len(rest)].tolist()
        )
        account.node_preview = rest


def _display_names(nodes: Nodes, account: Account) -> tuple[tuple[str, ...] | None, Nodes]:
    """The names to show, and the nodes without that column."""
    frame, asked = nodes.cells.frame, account.asked
    if asked.display_name and asked.display_name == account.understood.node_id:
        account.settle(display_name=asked.display_name)
        return None, nodes
    free = headings.apart_from(frame.columns, [*asked.label_names, *(asked.features or ())])
    fitting = (
        name for name in headings.named(headings.DISPLAY_NAME, free) if _are_names(frame[name])
    )
    first = (name for name in free[:1] if _are_full_names(frame[name]))
    column = headings.choose(asked.display_name, frame.columns.tolist(), chain(fitting, first))
    account.settle(display_name=column)
    if not column:
        return None, nodes
    ids = nodes.ids.tolist()
    names = [name or node_id for name, node_id in zip(frame[column].tolist(), ids, strict=True)]
    rest = replace(nodes, cells=replace(nodes.cells, frame=frame.drop(columns=column)))
    return (None if names == ids else tuple(names)), rest


def _are_full_names(cells: pd.Series) -> bool:
    sample = Texts("", tuple(cells[:1000].tolist()))
    several_words = any(" " in text for text in sample.texts)
    return several_words and cells.is_unique and roles.holds_proper_names(sample)


def _are_names(cells: pd.Series) -> bool:
    """Gephi's Label is a name, but a 'label' with few values is a class."""
    filled = cells[cells != ""]
    if not roles.is_label_name(str(cells.name)):
        return len(filled) > 0
    count = filled.nunique()
    if count == len(filled) and (count > 3 or count == len(cells)):
        return True
    return bool(count > max(0.6 * len(filled), 3))


def _positions(nodes: Nodes, free: list[str]) -> tuple[Floats | None, tuple[str, ...]]:
    """The stored positions, and the columns that hold coordinates."""
    stored = nodes.positions
    if stored is not None:
        stored = np.where(np.isnan(stored).any(axis=1, keepdims=True), np.nan, stored)
        stored = stored if np.isfinite(stored).any() else None
    x, y = (
        headings.named([f"(pos |position )?{axis}( ?pos| ?coord(inate)?)?"], free) for axis in "xy"
    )
    if not x or not y:
        return stored, ()
    cells = [nodes.cells.frame[name] for name in (x[0], y[0])]
    points = np.column_stack([parse_numbers(column, nodes.cells.decimal) for column in cells])
    if any((np.isnan(points[:, axis]) & ~gaps(cells[axis])).any() for axis in (0, 1)):
        return stored, ()
    whole = (np.nan_to_num(points) % 1 == 0).all(axis=0)
    if whole[1] and not whole[0] and cells[1].nunique() <= min(10, len(points) / 2):
        return stored, ()  # A feature x and a class y.
    points[np.isnan(points).any(axis=1)] = np.nan
    return (points if stored is None and np.isfinite(points).any() else stored), (x[0], y[0])


def _hyperedges(
    memberships: Memberships | None, ids: pd.Index, account: Account
) -> Hyperedges | None:
    if memberships is None:
        return None
    weights = memberships.weights
    pairs = [
        ids.get_indexer(memberships.node_ids),
        weights.index.get_indexer(memberships.hyperedge_ids),
    ]
    limits.check_counts("The hypergraph", edges=len(pairs[0]))
    incidence = pd.DataFrame(np.array(pairs, dtype=np.int64).T).drop_duplicates().to_numpy().T
    if repeats := len(pairs[0]) - incidence.shape[1]:
        account.report.merged += repeats
        account.report.note(f"Merged {counted(repeats, 'repeated membership')}.")
    values = weights.fillna(1.0).to_numpy(float) if weights.notna().any() else None
    return Hyperedges(tuple(weights.index), np.ascontiguousarray(incidence), values)


def _note_case_twins(ids: pd.Index, account: Account) -> None:
    twins = ids[ids.str.lower().duplicated(keep=False)]
    if len(twins):
        ordered = sorted(twins[:1000], key=str.lower)
        account.report.note(
            f"Ids that differ only in letter case are separate nodes: {quoted(ordered)}."
        )
