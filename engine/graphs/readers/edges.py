"""Settles a draft's edges: which rows count, their direction, and what repeats."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.readers import headings
from engine.graphs.readers.columns import categories, one_spelling
from engine.graphs.readers.draft import Draft
from engine.graphs.readers.numbers import gaps, parse_numbers
from engine.graphs.readers.reading import Account, Report, counted, quoted
from engine.graphs.readers.units import without_unit
from engine.graphs.table import Categories

_MAX_TYPES = 2000


@dataclass(frozen=True, eq=False)
class Edges:
    ends: Ints
    weights: Floats | None
    types: Categories | None
    frame: pd.DataFrame
    """The cells that are neither weight nor type."""
    directed: bool = False

    def take(self, rows: Ints) -> Edges:
        return replace(
            self,
            ends=self.ends[:, rows],
            weights=None if self.weights is None else self.weights[rows],
            types=None if self.types is None else self.types.take(rows),
            frame=self.frame.iloc[rows],
        )

    def keys(self, ends: Ints) -> Ints:
        """One number for each pair and type."""
        pair = ends[0] * (int(self.ends.max(initial=0)) + 1) + ends[1]
        if self.types is None:
            return pair
        return pair * (len(self.types.categories) + 1) + self.types.codes + 1


def without_broken_rows(draft: Draft, account: Account) -> Draft:
    """Choose the weight, and leave out rows that lack an end or have a word for a weight."""
    cells = draft.cells
    frame = cells.frame
    free = headings.apart_from(frame.columns, [account.asked.edge_label, account.asked.edge_type])
    if draft.description is None:
        possible = headings.named(headings.WEIGHT, free)
        if asked := account.asked.weight:
            possible = [headings.choose(asked, frame.columns.tolist(), ())]
        bare = {
            one: without_unit(one, frame[one], cells.decimal, account.report) for one in possible
        }
        frame = frame.assign(**bare)
        draft = replace(draft, cells=replace(cells, frame=frame))
    numeric = (
        name
        for name in headings.named(headings.WEIGHT, free)
        if _mostly_numbers(frame[name], cells.decimal)
    )
    weight = headings.choose(account.asked.weight, frame.columns.tolist(), numeric)
    account.settle(weight=weight)
    broken = (draft.sources == "").to_numpy() | (draft.targets == "").to_numpy()
    account.report.reject(cells.file, "no source or no target", frame.index[broken], cells.unit)
    if weight:
        unread = np.isnan(parse_numbers(frame[weight], cells.decimal)) & ~broken
        unread[unread] = ~gaps(frame[weight][unread])
        reason = f"'{weight}' is not a number, as in {quoted(frame[weight][unread][:1].tolist())}"
        account.report.reject(cells.file, reason, frame.index[unread], cells.unit)
        broken |= unread
    if not broken.any():
        return draft
    return replace(
        draft,
        sources=draft.sources[~broken],
        targets=draft.targets[~broken],
        cells=replace(cells, frame=frame[~broken]),
        two_way=None if draft.two_way is None else draft.two_way[~broken],
    )


def settle_edges(draft: Draft, node_ids: pd.Index, account: Account) -> Edges:
    frame, weight = draft.cells.frame, account.understood.weight
    ends = np.array(
        [pc.index_in(pa.array(one), pa.array(node_ids)) for one in (draft.sources, draft.targets)]
    )
    weights = _weights(frame[weight], draft.cells.decimal, account.report) if weight else None
    free = headings.apart_from(frame.columns, [account.asked.edge_label, weight])
    fitting = (
        name
        for name in headings.named(headings.EDGE_TYPE, free)
        if frame[name].nunique() <= _MAX_TYPES
    )
    kind = headings.choose(account.asked.edge_type, frame.columns.tolist(), fitting)
    types = None
    if kind:
        exact = draft.description is not None
        types = categories(
            kind, frame[kind] if exact else one_spelling(kind, frame[kind], account.report)
        )
    rest = frame.drop(columns=[name for name in (weight, kind) if name])
    edges = Edges(ends.astype(np.int64), weights, types, rest)
    edges = replace(edges, directed=_direction(draft, edges, account))
    if edges.directed and draft.two_way is not None:
        edges = _with_reverses(edges, draft.two_way, account.report)
    keep_repeats = bool(account.asked.keep_repeats)
    account.settle(edge_type=kind, directed=edges.directed, keep_repeats=keep_repeats)
    return edges if keep_repeats else _merged(edges, account.report)


def _mostly_numbers(cells: pd.Series, decimal: str) -> bool:
    sample = cells[:5000]
    values = parse_numbers(sample[~gaps(sample)], decimal)
    return bool(np.isfinite(values).sum() >= len(values) / 2 and (cells != "").any())


def _weights(cells: pd.Series, decimal: str, report: Report) -> Floats:
    values = parse_numbers(cells, decimal)
    if count := int(np.isnan(values).sum()):
        report.missing[str(cells.name)] = count
        report.note(f"{counted(count, 'edge')} had no weight, and got 1.")
    return np.nan_to_num(values, nan=1.0)


def _direction(draft: Draft, edges: Edges, account: Account) -> bool:
    asked = account.asked.directed
    if draft.directed is not None and asked in (None, draft.directed):
        directed, why = draft.directed, "as the file states"
    elif asked is not None:
        directed, why = asked, "as chosen"
    else:
        directed, evidence = _guess_direction(edges, draft.one_way_hint)
        why = f"because {evidence}. The file does not say; change the direction if that is wrong"
    if edges.ends.size and draft.description is None:
        account.report.note(f"Read as {'directed' if directed else 'undirected'}, {why}.")
    return directed


def _guess_direction(edges: Edges, hint: str) -> tuple[bool, str]:
    edges = edges.take(np.flatnonzero(edges.ends[0] != edges.ends[1]))
    weights = np.ones(edges.ends.shape[1]) if edges.weights is None else edges.weights
    forward = pd.Series(weights).groupby(edges.keys(edges.ends), sort=False).sum()
    own, back = (
        forward.reindex(edges.keys(ends)).to_numpy() for ends in (edges.ends, edges.ends[::-1])
    )
    mirrored = ~np.isnan(back)
    if mirrored.all() and len(back) and np.allclose(own, back, rtol=1e-9, atol=0):
        return False, "every edge is listed both ways"
    if hint:
        return True, hint
    if mirrored.all() and len(back):
        return True, "the two ways between a pair have different weights"
    if mirrored.any():
        return True, "some pairs are listed both ways and others one way"
    return False, "no pair is listed both ways"


def _with_reverses(edges: Edges, two_way: Bools, report: Report) -> Edges:
    rows = np.flatnonzero(two_way & (edges.ends[0] != edges.ends[1]))
    report.note(f"{counted(len(rows), 'undirected edge')} among directed ones now run both ways.")
    both = edges.take(np.concatenate([np.arange(edges.ends.shape[1]), rows]))
    return replace(both, ends=np.hstack([edges.ends, edges.ends[::-1, rows]]))


def _merged(edges: Edges, report: Report) -> Edges:
    """One edge for each pair and type. Weights add up, but a mirror image counts once."""
    group, _ = pd.factorize(
        edges.keys(edges.ends if edges.directed else np.sort(edges.ends, axis=0))
    )
    first = np.flatnonzero(~pd.Series(group).duplicated().to_numpy())
    report.merged = len(group) - len(first)
    if not report.merged:
        return edges
    merged = edges.take(first)
    sentence = f"Merged {counted(report.merged, 'repeated edge')}"
    if edges.weights is not None:
        same_way = edges.ends[0] == merged.ends[0][group]
        there, back = (np.bincount(group, edges.weights * way) for way in (same_way, ~same_way))
        weights = np.where(np.isclose(there, back, rtol=1e-9, atol=0), there, there + back)
        if (weights != merged.weights).any():
            sentence += ", adding their weights"
        merged = replace(merged, weights=weights)
    frame = edges.frame
    differ = [
        name for name in frame if (frame[name].array != merged.frame[name].array[group]).any()
    ]
    if differ:
        sentence += f"; each keeps its first {quoted(differ)}. Keep repeated edges to have them all"
    report.note(sentence + ".")
    return merged
