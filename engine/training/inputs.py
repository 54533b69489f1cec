"""Turns a graph record into the tensors that a network takes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from engine.graphs.arrays import Bools, Ints
from engine.graphs.encoding import Encoding, outer_rows
from engine.graphs.record import Graph
from engine.models.sparse import SPARSE_FROM_WIDTH, Features, SparseMatrix, take_rows
from engine.models.tensors import GraphTensors
from engine.training.options import DataOptions

_DENSE_FROM_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Inputs:
    features: Features
    graph: GraphTensors

    @classmethod
    def encode(cls, graph: Graph, encoding: Encoding, device: torch.device) -> Inputs:
        features = _features(encoding.node_features(graph), device)
        return cls(features, _structure(graph, encoding, device))

    @classmethod
    def encode_edges(
        cls, graph: Graph, rows: Ints, encoding: Encoding, device: torch.device
    ) -> Inputs:
        """As if only these edges existed, also for features that come from degrees."""
        inputs = cls.encode(graph.take_edges(rows), encoding, device)
        edge_rows = to_tensor(rows, device)[inputs.graph.edge_rows]
        return replace(inputs, graph=replace(inputs.graph, edge_rows=edge_rows))

    @classmethod
    def encode_nodes(
        cls, graph: Graph, present: Bools, encoding: Encoding, device: torch.device
    ) -> Inputs:
        """As if only these nodes existed."""
        edges = np.flatnonzero(present[graph.edges].all(axis=0))
        nodes = to_tensor(np.flatnonzero(present), device)
        return cls.encode_edges(graph, edges, encoding, device).take(nodes)

    @classmethod
    def encode_round(
        cls, graph: Graph, nodes: Ints, reach: int, encoding: Encoding, device: torch.device
    ) -> Inputs:
        """A part of the graph in which all within reach of these nodes has all of its edges."""
        near = np.zeros(graph.node_count, dtype=bool)
        near[nodes] = True
        source, target = graph.edges
        for _ in range(reach + 1):
            edges = np.flatnonzero(near.take(source) | near.take(target))
            near[graph.edges[:, edges]] = True
        rows = np.flatnonzero(near)
        part = cls.encode(graph.take_edges(edges).take_nodes(rows), encoding, device)
        node_rows, edge_rows = (to_tensor(one, device) for one in (rows, edges))
        whole = replace(part.graph, node_rows=node_rows, edge_rows=edge_rows[part.graph.edge_rows])
        return replace(part, graph=whole)

    def take(self, nodes: Tensor) -> Inputs:
        """The subgraph that these nodes induce, as if the rest did not exist."""
        return Inputs(take_rows(self.features, nodes), self.graph.take(nodes))

    def without_some_edges(self, share: float) -> Inputs:
        """DropEdge: each edge is deleted, in both directions, with this probability."""
        if self.graph.arc_count == 0:
            return self
        edges, edge_of_arc = self.graph.edge_rows.unique(return_inverse=True)
        kept = torch.rand(len(edges), device=edges.device) >= share
        return replace(self, graph=self.graph.take_arcs(kept[edge_of_arc]))


def fit_encoding(
    graph: Graph, options: DataOptions, node_rows: Ints | None = None, edge_rows: Ints | None = None
) -> Encoding:
    derived = options.derived_features
    if options.inductive and derived == "auto" and not graph.node_table.features:
        derived = "degree"  # The marker of an unseen node would mean nothing.
    return Encoding.fit(graph, node_rows, edge_rows, derived, options.normalise_rows)


def to_tensor(array: NDArray[Any], device: torch.device) -> Tensor:
    """A copy as int64, float32 or bool."""
    kinds = {"f": torch.float32, "b": torch.bool}
    dtype = kinds.get(array.dtype.kind, torch.int64)
    return torch.tensor(np.ascontiguousarray(array), dtype=dtype, device=device)


def _features(matrix: sparse.csr_array, device: torch.device) -> Features:
    rows, width = matrix.shape
    if width < SPARSE_FROM_WIDTH or matrix.nnz > _DENSE_FROM_SHARE * rows * width:
        # A matrix with every cell filled already holds its dense form, which nothing writes to.
        is_full = matrix.nnz == rows * width and matrix.has_canonical_format
        dense = matrix.data.reshape(rows, width) if is_full else matrix.toarray()
        return torch.from_numpy(np.require(dense, np.float32, ["C", "W"])).to(device)
    entries = matrix.tocoo()
    row, column, value = (to_tensor(part, device) for part in (*entries.coords, entries.data))
    return SparseMatrix.from_entries(row, column, value, (rows, width))


def _structure(graph: Graph, encoding: Encoding, device: torch.device) -> GraphTensors:
    arcs, edge_rows = graph.list_arcs()
    types = to_tensor(np.array(-1), device).expand(len(edge_rows))
    if encoding.relations:
        types = to_tensor(encoding.edge_relations(graph)[edge_rows], device)
    weights = torch.ones((), device=device).expand(len(edge_rows))
    if graph.weights is not None:
        weights = to_tensor(encoding.edge_weights(graph)[edge_rows], device)
    member = graph.members.of_node if graph.members else np.zeros(graph.node_count, dtype=int)
    tensors = GraphTensors(
        node_rows=torch.arange(graph.node_count, device=device),
        member=to_tensor(member, device),
        graph_count=graph.graph_count,
        outside_degree=torch.zeros((), device=device).expand(graph.node_count),
        edge_index=to_tensor(arcs, device),
        edge_rows=to_tensor(edge_rows, device),
        edge_weight=weights,
        edge_type=types,
        edge_features=to_tensor(encoding.edge_features(graph)[edge_rows].toarray(), device),
        directed=graph.directed,
        loop_free=bool((graph.edges[0] != graph.edges[1]).all()),
    )
    if hyperedges := graph.hyperedges:
        given = np.ones(len(hyperedges.ids)) if hyperedges.weights is None else hyperedges.weights
        tensors = replace(
            tensors,
            incidence=to_tensor(hyperedges.incidence, device),
            hyperedge_weight=to_tensor(given, device),
        )
    if graph.inner and encoding.inner:
        inner = Inputs.encode(graph.inner, encoding.inner, device)
        holders = to_tensor(outer_rows(graph, graph.inner), device)
        by_holder = replace(inner.graph, member=holders, graph_count=graph.node_count)
        tensors = replace(tensors, inner=(inner.features, by_holder))
    return tensors.known_two_way(not graph.directed)
