"""Edits of nodes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.graphs.edits.cells import SetNodeCell
from engine.graphs.edits.groups import without_empty_hyperedges
from engine.graphs.edits.lookup import new_name, node_rows, require_single
from engine.graphs.edits.values import without_smiles
from engine.graphs.layout import with_positions
from engine.graphs.lineage import noting_new_id, noting_new_node
from engine.graphs.molecules import ELEMENT_COLUMN
from engine.graphs.record import Graph
from engine.graphs.stacking import append_nodes, retiring_edge_ids, stored_positions


@dataclass(frozen=True)
class AddNode:
    """A node with no values; in a molecule, a carbon. With no point, the layout places it."""

    id: str
    x: float = math.nan
    y: float = math.nan

    def apply(self, graph: Graph) -> Graph:
        require_single(graph)
        node_id = new_name(self.id, graph.node_ids, "node")
        graph = append_nodes(_drawn(graph), [node_id], np.array([[self.x, self.y]]))
        graph = noting_new_node(graph, node_id)
        return SetDisplayName(node_id, "C").apply(graph) if graph.molecular else graph


@dataclass(frozen=True)
class MoveNodes:
    ids: Sequence[str]
    points: Sequence[tuple[float, float]]

    def apply(self, graph: Graph) -> Graph:
        positions = stored_positions(_drawn(graph))
        positions[node_rows(graph, self.ids)] = np.reshape(self.points, (-1, 2))
        return replace(graph, positions=positions)


@dataclass(frozen=True)
class RenameNode:
    """Change a node's id. A display name of its own stays."""

    id: str
    new_id: str

    def apply(self, graph: Graph) -> Graph:
        row = graph.node_row(self.id)
        if self.new_id.strip() == self.id:
            return graph
        new_id = new_name(self.new_id, graph.node_ids, "node")
        names, inner = graph.node_names, graph.inner
        if names is not None and names[row] == self.id:
            names = _with_text(names, row, new_id)
        if inner is not None and inner.members is not None and self.id in inner.members.ids:
            ids = _with_text(inner.members.ids, inner.member_row(self.id), new_id)
            inner = replace(inner, members=replace(inner.members, ids=ids))
        node_ids = _with_text(graph.node_ids, row, new_id)
        renamed = replace(graph, node_ids=node_ids, node_names=names, inner=inner)
        return noting_new_id(renamed, self.id, new_id)


@dataclass(frozen=True)
class SetDisplayName:
    """Change what is shown in place of a node's id; in a molecule, its element."""

    id: str
    name: str

    def apply(self, graph: Graph) -> Graph:
        if graph.molecular and ELEMENT_COLUMN in graph.node_table.names:
            return SetNodeCell(self.id, ELEMENT_COLUMN, self.name).apply(graph)
        row, name = graph.node_row(self.id), self.name.strip() or self.id
        return replace(graph, node_names=_with_text(graph.display_names, row, name))


@dataclass(frozen=True)
class DeleteNodes:
    """Their edges, memberships and inner graphs go with them."""

    ids: Sequence[str]

    def apply(self, graph: Graph) -> Graph:
        kept = np.delete(np.arange(graph.node_count), node_rows(graph, self.ids))
        if graph.members is not None and not len(kept):
            raise UserError("A graph of a collection needs at least one node.")
        graph = without_smiles(without_empty_hyperedges(retiring_edge_ids(graph).take_nodes(kept)))
        if graph.inner is not None and graph.inner.graph_count == 0:
            return replace(graph, inner=None)
        return graph


def _drawn(graph: Graph) -> Graph:
    """A point only has meaning among the positions that the user was shown."""
    return with_positions(graph) if graph.positions is None else graph


def _with_text(texts: tuple[str, ...], row: int, text: str) -> tuple[str, ...]:
    return (*texts[:row], text, *texts[row + 1 :])
