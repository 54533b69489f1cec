"""The immutable graph record that every other part reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints, freeze_arrays
from engine.graphs.table import MISSING, Categories, Column, Numbers, Table
from engine.options import Value


class Part(IntEnum):
    """The part of a split to which a node, an edge or a graph belongs."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


@dataclass(frozen=True, eq=False)
class Members:
    """The graphs of a collection. Each graph's nodes are consecutive, and no edge joins two."""

    ids: tuple[str, ...]
    of_node: Ints
    """For each node, the row of its graph; never decreasing."""
    table: Table = field(default_factory=Table)

    def __post_init__(self) -> None:
        freeze_arrays(self)


@dataclass(frozen=True, eq=False)
class Hyperedges:
    """Edges that join any number of nodes."""

    ids: tuple[str, ...]
    incidence: Ints
    """Shape (2, memberships): a node's row, then its hyperedge's row."""
    weights: Floats | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)


@dataclass(frozen=True)
class Source:
    """Where a data set comes from, and who made it."""

    credit: str
    address: str = ""


@dataclass(frozen=True)
class Recipe:
    """A built-in data set, generator or transform, with the options that are off their defaults."""

    kind: Literal["data", "generator", "transform"]
    name: str
    changes: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True, eq=False)
class Graph:
    """One graph, or a collection held as one disjoint union. An edit makes a new record.

    A *row* is an internal position; an *id* is what users see. An undirected edge is stored
    once, and so is a self-loop. Parallel edges are separate rows.
    """

    name: str
    node_ids: tuple[str, ...]
    """Unique in a graph; in a collection, unique within each member."""
    edges: Ints
    """Shape (2, edges): the source's row, then the target's."""
    edge_ids: Ints
    """Follows each edge through every edit, transform and sample."""
    directed: bool = False
    node_table: Table = field(default_factory=Table)
    edge_table: Table = field(default_factory=Table)
    weights: Floats | None = None
    edge_types: Categories | None = None
    """Relations or bond orders."""
    node_names: tuple[str, ...] | None = None
    """What to show in place of the ids; element symbols in a molecule."""
    positions: Floats | None = None
    """Shape (nodes, 2), in any unit, y upwards. NaN for a node that is not yet placed."""
    members: Members | None = None
    hyperedges: Hyperedges | None = None
    inner: Graph | None = None
    """A collection whose member ids are ids of this graph's nodes: the graph inside each."""
    split: Ints | None = None
    """A published split: a `Part` for each node, or for each member of a collection."""
    molecular: bool = False
    dataset: str | None = None
    """The built-in data set that this came from, which sets the default training options."""
    source: Source | None = None
    notes: tuple[str, ...] = ()
    """What the user should know of how the graph was read or made."""
    recipe: Recipe | None = None
    """What the graph began as. It may have been edited since."""
    spent_edge_ids: int = 0
    """No new edge gets an id below this, since a deleted edge may have had it."""
    node_origins: tuple[tuple[str, str], ...] = field(default=(), metadata={"optional": True})
    """For each node added or renamed, in turn: its id, and a name for it that no edit changes."""

    def __post_init__(self) -> None:
        freeze_arrays(self)
        per_node = (self.node_names, self.positions, *self.node_table.columns)
        per_edge = (self.edge_ids, self.weights, self.edge_types, *self.edge_table.columns)
        for parts, count in ((per_node, self.node_count), (per_edge, self.edge_count)):
            if any(part is not None and len(part) != count for part in parts):
                raise ValueError("a column's length differs from the number of nodes or edges")

    def __getstate__(self) -> dict[str, Any]:
        """A worker is sent the fields alone: what is cached can take three times their room."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @classmethod
    def build(
        cls,
        name: str,
        node_ids: Sequence[str],
        pairs: Ints | Sequence[tuple[int, int]],
        **rest: Any,
    ) -> Graph:
        """A new graph from (source row, target row) pairs; edges get ids in that order."""
        edges = np.ascontiguousarray(np.asarray(pairs, dtype=np.int64).reshape(-1, 2).T)
        return cls(name, tuple(node_ids), edges, np.arange(edges.shape[1]), **rest)

    @property
    def node_count(self) -> int:
        return len(self.node_ids)

    @property
    def edge_count(self) -> int:
        return int(self.edges.shape[1])

    @property
    def graph_count(self) -> int:
        return 1 if self.members is None else len(self.members.ids)

    @property
    def display_names(self) -> tuple[str, ...]:
        return self.node_names or self.node_ids

    @property
    def types_or_blanks(self) -> Categories:
        """The edge types; all missing in a graph that has none."""
        if self.edge_types is None:
            return Categories("type", np.full(self.edge_count, MISSING), ())
        return self.edge_types

    def label_of(self, task: str) -> Column | None:
        """What a task learns. For edges: their table's label, or else their types or weights."""
        if task == "edge":
            weights = None if self.weights is None else Numbers("weight", self.weights)
            columns = (self.edge_table.label_column, self.edge_types, weights)
            return next((column for column in columns if column is not None), None)
        if task == "graph":
            return self.members.table.label_column if self.members else None
        return self.node_table.label_column if task == "node" else None

    @property
    def member_of_node(self) -> Ints:
        """For each node, the row of its graph; all 0 in a single graph."""
        return np.zeros(self.node_count, np.int64) if self.members is None else self.members.of_node

    @cached_property
    def arcs(self) -> tuple[Ints, Ints]:
        return self.list_arcs()

    def list_arcs(self) -> tuple[Ints, Ints]:
        """The directions in which messages travel, shape (2, arcs), and each one's edge row.

        The stored edges come first, in order; the reverses of undirected ones follow.
        `arcs` keeps them, in twice the memory of the edges.
        """
        rows = np.arange(self.edge_count)
        if self.directed:
            return self.edges, rows
        two_way = rows[self.edges[0] != self.edges[1]]
        return np.hstack([self.edges, self.edges[::-1, two_way]]), np.concatenate([rows, two_way])

    @cached_property
    def degrees(self) -> Ints:
        """The number of edges at each node, in either direction; a self-loop counts once."""
        source, target = self.edges
        ends = np.concatenate([source, target[source != target]])
        return np.bincount(ends, minlength=self.node_count)

    @cached_property
    def _row_of_node(self) -> dict[str, int]:
        return {node_id: row for row, node_id in enumerate(self.node_ids)}

    def has_node(self, node_id: str) -> bool:
        return node_id in self._row_of_node

    def node_row(self, node_id: str) -> int:
        if self.graph_count > 1:
            raise UserError(f"'{self.name}' is a collection. Choose one of its graphs first.")
        if not self.has_node(node_id):
            raise UserError(f"There is no node '{node_id}'. {_examples(self.node_ids)}")
        return self._row_of_node[node_id]

    def member_row(self, graph_id: str) -> int:
        if self.members is None:
            raise UserError(f"'{self.name}' is a single graph, not a collection.")
        if graph_id not in self.members.ids:
            raise UserError(f"There is no graph '{graph_id}'. {_examples(self.members.ids)}")
        return self.members.ids.index(graph_id)

    def edge_rows(self, source_id: str, target_id: str) -> Ints:
        """The rows of all edges from one node to another (either way round, if undirected)."""
        (sources, targets), rows = self.arcs
        return rows[(sources == self.node_row(source_id)) & (targets == self.node_row(target_id))]

    def take_edges(self, rows: Ints) -> Graph:
        """The same nodes with only these edges, in this order."""
        return replace(self, **self._edge_parts(rows))

    def take_nodes(self, rows: Ints) -> Graph:
        """The subgraph induced by these nodes, in this order. Ids, values and positions stay."""
        new_row = np.full(self.node_count, -1)
        new_row[rows] = np.arange(len(rows))
        edge_parts = self._edge_parts(np.flatnonzero((new_row[self.edges] >= 0).all(axis=0)))
        edge_parts["edges"] = new_row[edge_parts["edges"]]
        node_ids = _pick(self.node_ids, rows)
        members, split = self.members, self.split
        if members is not None:
            members = replace(members, of_node=members.of_node[rows])
        elif split is not None:
            split = split[rows]
        return replace(
            self,
            **edge_parts,
            node_ids=node_ids,
            node_table=self.node_table.take(rows),
            node_names=self.node_names and _pick(self.node_names, rows),
            positions=None if self.positions is None else self.positions[rows],
            members=members,
            hyperedges=self.hyperedges and _renumber_incidence(self.hyperedges, new_row),
            inner=self.inner and _members_named(self.inner, set(node_ids)),
            split=split,
        )

    def take_members(self, rows: Ints) -> Graph:
        """The collection of these distinct members, in this order."""
        if self.members is None:
            raise ValueError("not a collection")
        new_row = np.full(self.graph_count, -1)
        new_row[rows] = np.arange(len(rows))
        owners = new_row[self.members.of_node]
        nodes = np.flatnonzero(owners >= 0)
        nodes = nodes[np.argsort(owners[nodes], kind="stable")]
        members = Members(
            _pick(self.members.ids, rows), owners[nodes], self.members.table.take(rows)
        )
        split = None if self.split is None else self.split[rows]
        return replace(self.take_nodes(nodes), members=members, split=split)

    def member(self, graph_id: str) -> Graph:
        """One graph of a collection, as a collection of one, so that it keeps its label."""
        return self.take_members(np.array([self.member_row(graph_id)]))

    def _edge_parts(self, rows: Ints) -> dict[str, Any]:
        return {
            "edges": self.edges[:, rows],
            "edge_ids": self.edge_ids[rows],
            "edge_table": self.edge_table.take(rows),
            "weights": None if self.weights is None else self.weights[rows],
            "edge_types": None if self.edge_types is None else self.edge_types.take(rows),
        }


def _pick(texts: tuple[str, ...], rows: Ints) -> tuple[str, ...]:
    return tuple(texts[row] for row in rows.tolist())


def _renumber_incidence(hyperedges: Hyperedges, new_row: Ints) -> Hyperedges:
    nodes, owners = hyperedges.incidence
    kept = new_row[nodes] >= 0
    return replace(hyperedges, incidence=np.stack([new_row[nodes[kept]], owners[kept]]))


def _members_named(collection: Graph, wanted: set[str]) -> Graph:
    ids = collection.members.ids if collection.members else ()
    return collection.take_members(np.flatnonzero([member_id in wanted for member_id in ids]))


def _examples(ids: tuple[str, ...]) -> str:
    if not ids:
        return "The graph is empty."
    return "Ids look like " + ", ".join(f"'{one}'" for one in ids[:3]) + "."
