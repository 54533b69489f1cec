"""Multiplication by the normalised adjacency, for layers that repeat it."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing

from engine.models.tensors import GraphTensors

Spread = Callable[[Tensor], Tensor]
"""One round of messages: from the nodes' values to what each node receives."""


class WeightedMessages(MessagePassing):
    """Sums weight · value over each node's incoming arcs. Values may have an axis of heads."""

    def __init__(self) -> None:
        super().__init__(aggr="sum", node_dim=0)

    def forward(self, values: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        return self.propagate(edge_index, values=values, edge_weight=edge_weight)

    def message(self, values_j: Tensor, edge_weight: Tensor) -> Tensor:
        return edge_weight.unsqueeze(-1) * values_j

    def spreader(self, graph: GraphTensors, weights: Tensor) -> Spread:
        """A round with these weights on the arcs, by the path that the graph asks for."""
        if graph.plain:
            return lambda values: self(values, graph.edge_index, weights)
        return graph.adjacency(weights).__matmul__


def normalised(graph: GraphTensors, loop_weight: float = 0.0) -> tuple[Tensor, Tensor]:
    """The entries of D^-½ (A + γI) D^-½: one for each arc, and one for each added loop.

    A node that receives nothing counts as degree 1, so that it can still send.
    """
    degree = graph.degree + loop_weight
    scale = torch.where(degree > 0, degree, 1).rsqrt()
    source, target = graph.edge_index
    return scale[source] * graph.edge_weight * scale[target], loop_weight * scale * scale
