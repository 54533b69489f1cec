"""The features of arcs, for the models that read them."""

import torch
from torch import Tensor

from engine.models.declaration import Input
from engine.models.tensors import ADDED, GraphTensors

EDGE_INPUTS: frozenset[Input] = frozenset(
    {"edges", "direction", "edge weights", "edge types", "edge features"}
)
"""The encoding turns weights and types into features, so a model that reads those uses all."""


def flagged_features(graph: GraphTensors) -> Tensor:
    """Each arc's features, and one more: 1 on an arc that the model added, which has no others."""
    added = (graph.edge_rows == ADDED).unsqueeze(1)
    return torch.cat([graph.edge_features, added.to(graph.edge_features.dtype)], dim=1)
