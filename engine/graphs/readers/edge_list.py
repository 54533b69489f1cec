"""Tables with one row for each edge, triple or membership of a hyperedge."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs.arrays import Bools
from engine.graphs.readers import headings
from engine.graphs.readers.choices import Choices
from engine.graphs.readers.draft import Cells, Collector, Draft, Memberships
from engine.graphs.readers.numbers import find_decimal, gaps, is_number, parse_numbers
from engine.graphs.readers.reading import Account, quoted
from engine.graphs.readers.sheet import Sheet

_DIRECTION_WORDS = {
    "type|direction|edge ?type": {"directed": True, "undirected": False, "mutual": False},
    "(is )?directed": {
        "true": True,
        "yes": True,
        "1": True,
        "false": False,
        "no": False,
        "0": False,
    },
}
_SAMPLE_ROWS = 5000


def looks_like_triples(sheet: Sheet) -> bool:
    """A head, a relation and a tail; more columns may follow, such as a date.

    Unless headings say so, the middle column has to name something other than nodes.
    """
    if len(sheet.names) < 3:
        return False
    if sheet.header:
        ends = [headings.named([word], sheet.names) for word in ("head|subject", "tail|object")]
        if len(sheet.names) > 3:
            return all(ends) and bool(headings.named(headings.EDGE_TYPE, sheet.names))
        if all(ends) or headings.named(headings.EDGE_TYPE, sheet.names[1:2]):
            return True
        if any(headings.named(end, sheet.names) for end in (headings.SOURCE, headings.TARGET)):
            return False
    first, middle, last = (set(sheet.cells[name][:_SAMPLE_ROWS]) - {""} for name in sheet.names[:3])
    if not last or any(map(is_number, middle)) or middle & first:
        return False
    if len(sheet.names) > 3:
        return bool(first & last) and not middle & last
    if all(map(is_number, last)):
        return all(map(is_number, first)) and not sheet.header
    return bool(first & last) or len(middle) < len(last)


def read_edges(name: str, sheet: Sheet, account: Account, *, triples: bool = False) -> Draft:
    source, target = _find_ends(sheet, account, triples)
    frame = sheet.cells.drop(columns=[source, target])
    decimal = find_decimal(frame, sheet.rows.separator, account)
    account.settle(decimal=decimal)
    # The columns of triples have their parts by place, unless a heading gives another.
    if not sheet.header or (triples and not _has_named_parts(frame)):
        account.assume(_parts_by_place(frame, decimal, account.asked, triples))
    sources, targets = sheet.cells[source], sheet.cells[target]
    comments = "\n".join(sheet.rows.comments).lower()
    if re.match(r"%\s*bip\b", comments):
        sources, targets = "left " + sources, "right " + targets
        account.report.note("The two sides are numbered apart, so ids begin 'left' or 'right'.")
    draft = Draft(name, sources, targets, Cells(frame, sheet.file, decimal=decimal))
    stated = _commented_direction(comments)
    draft = replace(draft, directed=sheet.rows.directed if stated is None else stated)
    if triples:
        draft = replace(draft, one_way_hint="a triple runs from its head to its tail")
    elif headings.named(headings.ONE_WAY, [source]):
        draft = replace(draft, one_way_hint=f"the columns are '{source}' and '{target}'")
    return _with_direction_column(draft)


def read_memberships(name: str, sheet: Sheet, account: Account) -> Draft:
    names, asked = sheet.names, account.asked
    free = headings.apart_from(names, [asked.source])
    owner = headings.choose(
        asked.target or None,
        names,
        [*headings.named((*headings.HYPEREDGE, "edges?"), free), *free[1:], *free],
    )
    free = headings.apart_from(names, [owner])
    node = headings.choose(
        asked.source or None, names, [*headings.named(headings.NODE_ID, free), *free]
    )
    if not node or node == owner:
        raise UserError(f"'{sheet.file}' needs two columns: the node, and its hyperedge.")
    weight = headings.choose(asked.weight, names, headings.named(headings.WEIGHT[:1], free))
    account.settle(source=node, target=owner, weight=weight)
    whole = (sheet.cells[node] != "") & (sheet.cells[owner] != "")
    account.report.reject(sheet.file, "no node or no hyperedge", sheet.cells.index[~whole])
    cells = sheet.cells[whole]
    values = np.full(len(cells), np.nan)
    if weight:
        values = parse_numbers(cells[weight], find_decimal(cells, sheet.rows.separator, account))
    by_owner = pd.Series(values, cells.index).groupby(cells[owner], sort=False)
    if (by_owner.nunique() > 1).any():
        account.report.note("A hyperedge has one weight: the mean of its rows' weights.")
    if unused := headings.apart_from(names, [node, owner, weight]):
        account.report.note(f"A membership holds no values, so {quoted(unused)} went unused.")
    memberships = Memberships(cells[node], cells[owner], by_owner.mean())
    return replace(Collector(sheet.file).draft(name, False), nodes=None, memberships=memberships)


def _find_ends(sheet: Sheet, account: Account, triples: bool) -> tuple[str, str]:
    names, asked = sheet.names, account.asked
    source = headings.choose(asked.source or None, names, headings.named(headings.SOURCE, names))
    targets = headings.named(headings.TARGET, headings.apart_from(names, [source]))
    target = headings.choose(asked.target or None, names, targets)
    free = headings.apart_from(names, [source, target, asked.weight, asked.edge_type])
    if sheet.header:
        # Such columns are never an end, and to use them would make up a graph.
        others = (*headings.WEIGHT, *headings.EDGE_TYPE, "label|class")
        free = headings.apart_from(free, headings.named(others, free))
    if triples and len(free) == len(names) >= 3:
        del free[1]
    if sheet.header and not triples and len(names) > 2 and not (source and target):
        free = _likeliest_ends(sheet, free, source or target)
    source = source or next(iter(free), "")
    target = target or next((one for one in free if one != source), "")
    if not source or not target:
        raise UserError(
            f"'{sheet.file}' has no {'target' if source else 'source'} column: an edge list needs "
            f"two columns of node ids, and it has {quoted(names)}. Name them Source and Target. "
            "If this is a node table, load it together with its edge list."
        )
    if source == target:
        raise UserError(f"'{source}' cannot be both source and target. Choose two columns.")
    account.settle(source=source, target=target)
    if sheet.header and not (asked.source or asked.target or targets):
        account.report.note(f"The edges were taken to run from '{source}' to '{target}'.")
    return source, target


def _likeliest_ends(sheet: Sheet, free: list[str], known: str) -> list[str]:
    """The first columns that share many values, as the two ends of edges do."""
    counters = headings.named(("unnamed 1|(edge )?id|index",), free)
    free = [*headings.apart_from(free, counters), *counters]
    values = {
        name: set(sheet.cells[name][:_SAMPLE_ROWS]) - {""} for name in (*free[:8], known) if name
    }
    for first in [known] if known else free[:8]:
        for second in free[:8]:
            shared = len(values[first] & values[second])
            if first != second and shared > 0.1 * len(values[first] | values[second]):
                return [second] if known else [first, second]
    # With no shared values, the edges join two kinds of node; or else this is no edge list.
    is_node_table = any(
        sheet.cells[name].is_unique for name in headings.named(headings.NODE_ID, sheet.names[:1])
    )
    if known:
        return [
            name for name in free if abs(sheet.names.index(name) - sheet.names.index(known)) == 1
        ]
    return [] if is_node_table else free


def _has_named_parts(frame: pd.DataFrame) -> bool:
    types = headings.named(headings.EDGE_TYPE, frame.columns)
    return bool(types or headings.named(headings.WEIGHT, frame.columns[:1]))


def _parts_by_place(frame: pd.DataFrame, decimal: str, asked: Choices, triples: bool) -> Choices:
    """Without headings, a third column of numbers is the weight, and one of words the type."""
    free = headings.apart_from(frame.columns, [asked.edge_label, asked.weight, asked.edge_type])
    if not free:
        return Choices()
    third = frame[free[0]][:_SAMPLE_ROWS]
    values = parse_numbers(third[~gaps(third)], decimal)
    if triples or np.isnan(values).sum() > len(values) / 2:
        return Choices(edge_type=free[0])
    is_time = len(values) > 0 and bool(((values > 5e8) & (values < 3e9)).all())
    return Choices() if is_time else Choices(weight=free[0])


def _commented_direction(comments: str) -> bool | None:
    if re.search(r"\bundirected\b|^%\s*(sym|bip)\b", comments):
        return False
    return True if re.search(r"\bdirected\b|^%\s*asym\b", comments) else None


def _with_direction_column(draft: Draft) -> Draft:
    """Gephi's Type column says Directed or Undirected; other files use it for a relation."""
    frame = draft.cells.frame
    for pattern, meanings in _DIRECTION_WORDS.items():
        for name in headings.named([pattern], frame.columns):
            words = frame[name].str.lower()
            stated = set(words.unique()) - {""}
            if not stated <= meanings.keys() or (not stated and len(frame)):
                continue
            directions = {meanings[word] for word in stated}
            two_way: Bools = words.isin([w for w in meanings if not meanings[w]]).to_numpy()
            return replace(
                draft,
                cells=replace(draft.cells, frame=frame.drop(columns=name)),
                directed=any(directions) if directions else None,
                two_way=two_way if len(directions) > 1 else None,
            )
    return draft
