"""The order-invariant reductions that layers and readouts choose from."""

from typing import Any, Literal

import torch
from torch import Tensor
from torch_geometric.utils import scatter

from engine.models.sparse import Pattern, SparseMatrix
from engine.models.tensors import GraphTensors

Aggregation = Literal["sum", "mean", "max", "var"]
Readout = Literal["sum", "mean", "max"]
LINEAR: tuple[Aggregation, ...] = ("sum", "mean")


def linear_aggregator(aggregation: Aggregation, graph: GraphTensors) -> SparseMatrix:
    """One of the `LINEAR` aggregations as a matrix. Weights can then be applied before it."""
    return graph.message_matrix({"sum": _summing_matrix, "mean": _averaging_matrix}[aggregation])


def aggregation_symbol(aggregation: Aggregation) -> str:
    """In LaTeX, ready for a subscript."""
    return r"\sum" if aggregation == "sum" else rf"\operatorname*{{{aggregation}}}"


def read_out(states: Tensor, graph: GraphTensors, readout: Readout) -> Tensor:
    """One vector for each graph of the batch."""
    if readout == "sum":
        return _SumByGraph.apply(states, graph)
    return scatter(states, graph.member, dim=0, dim_size=graph.graph_count, reduce=readout)


class _SumByGraph(torch.autograd.Function):
    """`scatter` goes number by number, which takes an eighth of a step on molecules."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, graph: GraphTensors) -> Tensor:
        ctx.member = graph.member
        return graph.derive(_membership) @ states

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient.contiguous().index_select(0, ctx.member), None


def _membership(graph: GraphTensors) -> SparseMatrix:
    nodes, shape = graph.nodes_of, (graph.graph_count, graph.node_count)
    return SparseMatrix(
        Pattern(shape, nodes.groups, nodes.order), torch.ones_like(graph.outside_degree)
    )


def _summing_matrix(graph: GraphTensors) -> SparseMatrix:
    return SparseMatrix(graph.pattern, torch.ones_like(graph.edge_weight), graph.is_two_way)


def _averaging_matrix(graph: GraphTensors) -> SparseMatrix:
    return graph.adjacency(1 / graph.arcs_in.counts.index_select(0, graph.edge_index[1]))
