"""Changes to try on a graph. They are real edits, so trying them equals making them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.edits import AddEdge, DeleteEdges, DeleteNodes, Edit, SetNodeCell, apply_edits
from engine.graphs.edits.values import with_cells
from engine.graphs.encoding import Encoding
from engine.graphs.features import ColumnEncoder, OneHot, Scaled, Verbatim, Words
from engine.graphs.molecules import ELEMENT_COLUMN
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Table, Texts


@dataclass(frozen=True)
class WhatIf:
    edges_off: tuple[int, ...] = ()
    """Edge ids."""
    nodes_off: tuple[str, ...] = ()
    features_off: tuple[str, ...] = ()
    new_edges: tuple[tuple[str, str], ...] = ()
    new_elements: tuple[tuple[str, str], ...] = ()
    """An atom's id, and the element that it becomes."""

    def edits(self, encoding: Encoding, reached: Ints) -> list[Edit]:
        """Features go off at the `reached` rows alone, and before any row moves."""
        edits: list[Edit] = [*self.atom_edits()]
        edits += [
            SwitchOffFeature(encoder, encoder.names.index(name), reached)
            for encoder in encoding.node_columns
            for name in self.features_off
            if name in encoder.names
        ]
        # Added first, so that no new edge takes over the id of a deleted one.
        edits += [AddEdge(source, target) for source, target in self.new_edges]
        if self.edges_off:
            edits.append(DeleteEdges(self.edges_off))
        if self.nodes_off:
            edits.append(DeleteNodes(self.nodes_off))
        return edits

    def atom_edits(self) -> list[SetNodeCell]:
        return [SetNodeCell(atom, ELEMENT_COLUMN, element) for atom, element in self.new_elements]

    def apply(self, graph: Graph, encoding: Encoding, reached: Ints) -> Graph:
        return apply_edits(graph, self.edits(encoding, reached))


@dataclass(frozen=True, eq=False)
class SwitchOffFeature:
    """A number becomes the training mean, a category is unset, and a word is taken out."""

    encoder: ColumnEncoder
    index: int
    rows: Ints

    def apply(self, graph: Graph) -> Graph:
        return replace(graph, node_table=self._without(graph.node_table))

    def _without(self, table: Table) -> Table:
        encoder, rows = self.encoder, self.rows
        column = table.column(encoder.column)
        match encoder:
            case Verbatim():
                return with_cells(table, encoder.names[self.index], rows, 0)
            case Scaled():
                # Its second feature says that the number is missing.
                rows = rows[column.known[rows] == (self.index == 0)]
                return with_cells(table, encoder.column, rows, encoder.mean)
            case OneHot():
                assert isinstance(column, Categories | Texts)
                holds = np.array(column.texts, object)[rows] == encoder.categories[self.index]
                return with_cells(table, encoder.column, rows[holds], None)
            case Words():
                assert isinstance(column, Categories | Texts)
                word = re.compile(rf"\b{re.escape(encoder.vocabulary[self.index])}\b", re.I)
                texts = list(column.texts)
                for row in rows.tolist():
                    texts[row] = word.sub("", texts[row])
                return table.with_column(Texts(encoder.column, tuple(texts)))


def stored_features(encoding: Encoding) -> set[str]:
    """Those that can be switched off. The others follow from the graph's structure."""
    return {name for encoder in encoding.node_columns for name in encoder.names}


def known_elements(encoding: Encoding) -> tuple[str, ...]:
    """Those that the model met in training."""
    for encoder in encoding.node_columns:
        if isinstance(encoder, OneHot) and encoder.column == ELEMENT_COLUMN:
            return encoder.categories
    return ()
