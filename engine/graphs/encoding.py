"""Everything that a run learned of how to turn a graph into numbers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Floats, Ints
from engine.graphs.derived import DerivedChoice, DerivedEncoder, Identity, fit_derived
from engine.graphs.features import (
    ColumnEncoder,
    OneHot,
    Scaled,
    fit_columns,
    positions_in,
    side_by_side,
)
from engine.graphs.record import Graph
from engine.graphs.table import Numbers


@dataclass(frozen=True)
class Encoding:
    """Fitted once on training rows, then applied unchanged to edited and to new graphs."""

    node_columns: tuple[ColumnEncoder, ...]
    derived: DerivedEncoder | None
    edge_columns: tuple[ColumnEncoder, ...]
    edge_types: OneHot | None
    edge_weight: Scaled | None
    inner: Encoding | None
    hides_weights: bool = False
    """Whether the edge weights are what the model predicts, so that it may not see them."""

    @classmethod
    def fit(
        cls,
        graph: Graph,
        node_rows: Ints | None = None,
        edge_rows: Ints | None = None,
        derived: DerivedChoice = "auto",
        normalise_rows: bool = True,
    ) -> Encoding:
        """Learn from these nodes (by default all), and these edges (by default theirs)."""
        if node_rows is None:
            node_rows = np.arange(graph.node_count)
        if edge_rows is None:
            edge_rows = np.flatnonzero(np.isin(graph.edges, node_rows).any(axis=0))
        types, weights, inner = graph.edge_types, graph.weights, graph.inner
        return cls(
            node_columns=fit_columns(graph.node_table, node_rows, normalise_rows),
            derived=fit_derived(graph, node_rows, derived),
            edge_columns=fit_columns(graph.edge_table, edge_rows),
            edge_types=None if types is None else OneHot.fit(types, edge_rows),
            edge_weight=None
            if weights is None
            else Scaled.fit(Numbers("weight", weights), edge_rows),
            inner=None if inner is None else cls.fit(inner, _inner_rows(graph, inner, node_rows)),
        )

    @classmethod
    def of_markers(cls, graph: Graph) -> Encoding:
        """A marker for each node and nothing else, however large the graph."""
        return cls((), Identity.fit(graph), (), None, None, None)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        encoders = (*self.node_columns, self.derived)
        return tuple(name for encoder in encoders if encoder for name in encoder.names)

    @property
    def edge_feature_names(self) -> tuple[str, ...]:
        encoders = (*self.edge_columns, self.edge_types, self.edge_weight)
        return tuple(name for encoder in encoders if encoder for name in encoder.names)

    @property
    def relations(self) -> tuple[str, ...]:
        return self.edge_types.categories if self.edge_types else ()

    @property
    def note(self) -> str | None:
        """What the user should know of features that they did not supply."""
        if self.derived is None:
            return None
        if self.node_columns:
            return f"Beside its own features, each node gets {self.derived.describe()}."
        return f"The graph has no features, so each node gets {self.derived.describe()}."

    def missing_node_column(self, graph: Graph) -> str | None:
        """The first that is read and that this graph lacks, if any."""
        read = (encoder.column for encoder in self.node_columns)
        return next((name for name in read if name not in graph.node_table.names), None)

    def node_features(self, graph: Graph) -> sparse.csr_array:
        blocks = [encoder.encode(graph.node_table) for encoder in self.node_columns]
        if self.derived:
            blocks.append(self.derived.encode(graph))
        return side_by_side(blocks, graph.node_count)

    def edge_features(self, graph: Graph) -> sparse.csr_array:
        blocks = [encoder.encode(graph.edge_table) for encoder in self.edge_columns]
        if self.edge_types:
            blocks.append(self.edge_types.encode_column(graph.types_or_blanks))
        if self.edge_weight:
            weights = np.ones(graph.edge_count) if graph.weights is None else graph.weights
            blocks.append(self.edge_weight.encode_values(weights))
        return side_by_side(blocks, graph.edge_count)

    def edge_weights(self, graph: Graph) -> Floats:
        if graph.weights is None or self.hides_weights:
            return np.ones(graph.edge_count)
        return np.nan_to_num(graph.weights, nan=1.0)

    def edge_relations(self, graph: Graph) -> Ints:
        """Each edge's position in `relations`; -1 for no type, or one not seen in training."""
        types = graph.types_or_blanks
        return positions_in(self.relations, (*types.categories, None))[types.codes]


def outer_rows(graph: Graph, inner: Graph) -> Ints:
    """For each node of the inner graphs, the row of the node that holds it."""
    assert inner.members is not None
    return positions_in(graph.node_ids, inner.members.ids)[inner.members.of_node]


def _inner_rows(graph: Graph, inner: Graph, node_rows: Ints) -> Ints:
    return np.flatnonzero(np.isin(outer_rows(graph, inner), node_rows))
