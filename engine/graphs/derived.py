"""Node features that come from structure, for graphs that bring none of their own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Ints
from engine.graphs.features import Scaled, one_hot, positions_in
from engine.graphs.record import Graph
from engine.graphs.table import Numbers

DerivedChoice = Literal["auto", "none", "degree", "identity", "constant"]

MOST_IDENTITIES = 10_000
_TOP_DEGREE = 10


@dataclass(frozen=True)
class Constant:
    """The same 1 at every node, so that a model can only count."""

    @property
    def names(self) -> tuple[str, ...]:
        return ("constant",)

    def describe(self) -> str:
        return "a constant 1"

    def encode(self, graph: Graph) -> sparse.csr_array:
        return sparse.csr_array(np.ones((graph.node_count, 1)))


@dataclass(frozen=True)
class Degree:
    """The log of the degree, and one yes/no feature for each small degree."""

    logarithm: Scaled

    @classmethod
    def fit(cls, graph: Graph, rows: Ints) -> Degree:
        return cls(Scaled.fit(Numbers("log degree", np.log1p(_degrees(graph))), rows))

    @property
    def names(self) -> tuple[str, ...]:
        exact = (f"degree = {degree}" for degree in range(_TOP_DEGREE))
        return (*self.logarithm.names, *exact, f"degree ≥ {_TOP_DEGREE}")

    def describe(self) -> str:
        return "its degree (recomputed after each edit, with the training run's scaling)"

    def encode(self, graph: Graph) -> sparse.csr_array:
        degrees = _degrees(graph)
        steps = one_hot(np.minimum(degrees, _TOP_DEGREE), _TOP_DEGREE + 1)
        return sparse.hstack([self.logarithm.encode_values(np.log1p(degrees)), steps], format="csr")


@dataclass(frozen=True)
class Identity:
    """One yes/no feature for each node, from which a model can learn who is near whom."""

    node_ids: tuple[str, ...]
    shown_as: tuple[str, ...]

    @classmethod
    def fit(cls, graph: Graph) -> Identity:
        names = graph.display_names
        return cls(graph.node_ids, names if len(set(names)) == len(names) else graph.node_ids)

    def renamed(self, new_ids: Mapping[str, str]) -> Identity:
        ids = tuple(new_ids.get(one, one) for one in self.node_ids)
        rows = zip(self.shown_as, self.node_ids, ids, strict=True)
        return Identity(ids, tuple(new if shown == old else shown for shown, old, new in rows))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"is node {name}" for name in self.shown_as)

    def describe(self) -> str:
        return "a marker of its own (one-hot), which ties the model to this graph"

    def encode(self, graph: Graph) -> sparse.csr_array:
        return one_hot(positions_in(self.node_ids, graph.node_ids), len(self.node_ids))


DerivedEncoder = Constant | Degree | Identity


def fit_derived(graph: Graph, rows: Ints, choice: DerivedChoice) -> DerivedEncoder | None:
    """The features to add to the graph's own. A graph that has none always gets some."""
    has_features = bool(graph.node_table.features)
    can_mark_nodes = graph.members is None and graph.node_count <= MOST_IDENTITIES
    if choice in ("auto", "none") and has_features:
        return None
    if choice in ("none", "constant"):
        return Constant()
    if choice == "degree" or not can_mark_nodes:
        return Degree.fit(graph, rows)
    return Identity.fit(graph)


def _degrees(graph: Graph) -> Ints:
    if graph.hyperedges is None:
        return graph.degrees
    return graph.degrees + np.bincount(graph.hyperedges.incidence[0], minlength=graph.node_count)
