"""Edits of hyperedges, and of the graphs inside nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Bools
from engine.graphs.edits.lookup import new_name, node_rows
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.stacking import collect, stack_tables
from engine.graphs.table import Table

_NO_HYPEREDGES = Hyperedges((), np.empty((2, 0), dtype=np.int64))


@dataclass(frozen=True)
class AddHyperedge:
    id: str
    node_ids: Sequence[str]

    def apply(self, graph: Graph) -> Graph:
        old = graph.hyperedges or _NO_HYPEREDGES
        rows = np.unique(node_rows(graph, self.node_ids))
        if not len(rows):
            raise UserError("Select the nodes that the hyperedge should join.")
        hyperedges = Hyperedges(
            (*old.ids, new_name(self.id, old.ids, "hyperedge")),
            np.hstack([old.incidence, np.stack([rows, np.full_like(rows, len(old.ids))])]),
            None if old.weights is None else np.append(old.weights, 1.0),
        )
        return replace(graph, hyperedges=hyperedges)


@dataclass(frozen=True)
class DeleteHyperedges:
    ids: Sequence[str]

    def apply(self, graph: Graph) -> Graph:
        old = graph.hyperedges or _NO_HYPEREDGES
        if unknown := sorted(set(self.ids) - set(old.ids)):
            raise UserError(f"There is no hyperedge '{unknown[0]}'.")
        return replace(graph, hyperedges=_only(old, ~np.isin(old.ids, self.ids)))


@dataclass(frozen=True)
class SetInnerGraph:
    """Put a graph inside a node, or with None or an empty graph, take it out."""

    id: str
    inner: Graph | None

    def apply(self, graph: Graph) -> Graph:
        graph.node_row(self.id)
        old, new = graph.inner, self.inner
        old_ids = old.members.ids if old and old.members else ()
        members = {one: old.member(one) for one in old_ids if old and one != self.id}
        if new is not None and new.node_count:
            if new.graph_count > 1 or new.inner or new.hyperedges:
                raise UserError("A node can hold one plain graph, with no hyperedges or nesting.")
            if any(other.directed != new.directed for other in members.values()):
                raise UserError("The graphs inside nodes must be all directed or all undirected.")
            # It comes last, so that the others keep their edge ids.
            members[self.id] = new
        if not members:
            return replace(graph, inner=None)
        tables = [one.members.table if one.members else Table() for one in members.values()]
        table = stack_tables(tables, [1] * len(tables))
        name = old.name if old else f"Inside {graph.name}"
        return replace(graph, inner=collect(name, list(members.values()), list(members), table))


def without_empty_hyperedges(graph: Graph) -> Graph:
    old = graph.hyperedges
    if old is None:
        return graph
    sizes = np.bincount(old.incidence[1], minlength=len(old.ids))
    return replace(graph, hyperedges=_only(old, sizes > 0))


def _only(hyperedges: Hyperedges, kept: Bools) -> Hyperedges | None:
    if not kept.any():
        return None
    nodes, owners = hyperedges.incidence[:, kept[hyperedges.incidence[1]]]
    return Hyperedges(
        tuple(compress(hyperedges.ids, kept)),
        np.stack([nodes, (np.cumsum(kept) - 1)[owners]]),
        None if hyperedges.weights is None else hyperedges.weights[kept],
    )
