"""Edits of edges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.edits.lookup import edge_rows, node_rows
from engine.graphs.edits.values import Cell, as_number, with_category, without_smiles
from engine.graphs.molecules import BOND_TYPES
from engine.graphs.record import Graph
from engine.graphs.stacking import append_edges, next_edge_id, retiring_edge_ids
from engine.graphs.table import MISSING


@dataclass(frozen=True)
class AddEdge:
    """Two nodes may be joined again only by an edge of another type."""

    source: str
    target: str
    type: str | None = None
    weight: Cell = None

    def apply(self, graph: Graph) -> Graph:
        new = [next_edge_id(graph)]
        graph = append_edges(graph, node_rows(graph, [self.source, self.target])[:, None])
        if self.type or graph.molecular:
            graph = SetEdgeType(new, self.type or BOND_TYPES[0]).apply(graph)
        if self.weight is not None:
            graph = SetWeight(new, self.weight).apply(graph)
        return _refusing_twins(graph, edge_rows(graph, new))


@dataclass(frozen=True)
class DeleteEdges:
    edge_ids: Sequence[int]

    def apply(self, graph: Graph) -> Graph:
        kept = np.delete(np.arange(graph.edge_count), edge_rows(graph, self.edge_ids))
        return without_smiles(retiring_edge_ids(graph).take_edges(kept))


@dataclass(frozen=True)
class ReconnectEdge:
    edge_id: int
    source: str
    target: str

    def apply(self, graph: Graph) -> Graph:
        rows, edges = edge_rows(graph, [self.edge_id]), graph.edges.copy()
        edges[:, rows] = node_rows(graph, [self.source, self.target])[:, None]
        return _refusing_twins(without_smiles(replace(graph, edges=edges)), rows)


@dataclass(frozen=True)
class ReverseEdges:
    edge_ids: Sequence[int]

    def apply(self, graph: Graph) -> Graph:
        rows, edges = edge_rows(graph, self.edge_ids), graph.edges.copy()
        edges[:, rows] = edges[::-1, rows]
        edited = replace(graph, edges=edges)
        return _refusing_twins(edited, rows) if graph.directed else edited


@dataclass(frozen=True)
class SetWeight:
    """Edges weigh 1 until they are given a weight, and again when it is cleared."""

    edge_ids: Sequence[int]
    weight: Cell

    def apply(self, graph: Graph) -> Graph:
        weight = as_number(self.weight, "weight")
        if weight < 0:
            raise UserError(
                f"A weight cannot be negative, as {weight:g} is. "
                "Keep signed values in an edge column, or as edge types."
            )
        weights = (
            np.ones(graph.edge_count) if graph.weights is None else graph.weights.astype(float)
        )
        weights[edge_rows(graph, self.edge_ids)] = 1 if math.isnan(weight) else weight
        return replace(graph, weights=weights)


@dataclass(frozen=True)
class SetEdgeType:
    edge_ids: Sequence[int]
    type: str | None

    def apply(self, graph: Graph) -> Graph:
        name = self.type
        if graph.molecular and (name := (name or "").strip().lower()) not in BOND_TYPES:
            raise UserError(f"A bond must be one of: {', '.join(BOND_TYPES)}.")
        types = with_category(graph.types_or_blanks, edge_rows(graph, self.edge_ids), name)
        return without_smiles(replace(graph, edge_types=types if types.known.any() else None))


@dataclass(frozen=True)
class SetDirected:
    """With direction, each edge runs from its source to its target, the way it was drawn.

    Without, two opposite edges of one type become one, with the greater of their weights.
    """

    directed: bool

    def apply(self, graph: Graph) -> Graph:
        if self.directed == graph.directed:
            return graph
        if self.directed:
            return replace(graph, directed=True)
        first = _first_between_same_nodes(graph)
        opposite = graph.edges[0] != graph.edges[0, first]
        weights = graph.weights
        if weights is not None:
            weights = weights.copy()
            np.maximum.at(weights, first[opposite], weights[opposite])
        merged = replace(retiring_edge_ids(graph), directed=False, weights=weights)
        return merged.take_edges(np.flatnonzero(~opposite))


def _first_between_same_nodes(graph: Graph) -> Ints:
    """For each edge, the row of the first of its type that joins its ends, either way round."""
    types = graph.types_or_blanks
    keys = np.ravel_multi_index(
        (*np.sort(graph.edges, axis=0), types.codes - MISSING),
        (graph.node_count + 1, graph.node_count + 1, len(types.categories) + 1),
    )
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]


def _refusing_twins(graph: Graph, rows: Ints) -> Graph:
    """A second edge just like the first would be invisible, yet double its message."""
    codes = graph.types_or_blanks.codes
    for row in rows.tolist():
        source, target = (graph.node_ids[end] for end in graph.edges[:, row])
        between = graph.edge_rows(source, target)
        if graph.molecular and len(between) > 1:
            raise UserError("These atoms are already bonded. Change that bond's type instead.")
        if (codes[between] == codes[row]).sum() > 1:
            raise UserError(
                f"An edge already joins '{source}' to '{target}'. A second one needs another type."
            )
    return graph
