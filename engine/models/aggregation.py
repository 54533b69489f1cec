"""The order-invariant reductions that layers and readouts choose from."""

from typing import Literal

import torch
from torch import Tensor
from torch_geometric.utils import scatter

from engine.models.sparse import SparseMatrix
from engine.models.tensors import GraphTensors

Aggregation = Literal["sum", "mean", "max", "var"]
Readout = Literal["sum", "mean", "max"]


def linear_aggregator(aggregation: Aggregation, graph: GraphTensors) -> SparseMatrix | None:
    """The aggregation as a matrix, if it is one. Weights can then be applied before it."""
    build = {"sum": _summing_matrix, "mean": _averaging_matrix}.get(aggregation)
    return None if build is None else graph.derive(build)


def aggregation_symbol(aggregation: Aggregation) -> str:
    """In LaTeX, ready for a subscript."""
    return r"\sum" if aggregation == "sum" else rf"\operatorname*{{{aggregation}}}"


def read_out(states: Tensor, graph: GraphTensors, readout: Readout) -> Tensor:
    """One vector for each graph of the batch."""
    return scatter(states, graph.member, dim=0, dim_size=graph.graph_count, reduce=readout)


def _summing_matrix(graph: GraphTensors) -> SparseMatrix:
    return graph.adjacency(torch.ones_like(graph.edge_weight))


def _averaging_matrix(graph: GraphTensors) -> SparseMatrix:
    target = graph.edge_index[1]
    return graph.adjacency(1 / torch.bincount(target, minlength=graph.node_count)[target])
