"""Every node's output on a graph too large for one pass, a layer at a time.

Whole receptive fields overlap so much that they would repeat the first layer's work many times.
"""

import copy

import numpy as np
from torch import Tensor, nn

from engine.models.sparse import Features, take_rows
from engine.models.stack import Stack
from engine.models.tensors import GraphTensors
from engine.training.feeder import Feeder


def goes_by_layers(network: nn.Module, feeder: Feeder) -> bool:
    is_single = feeder.inputs.graph.graph_count == 1
    return feeder.is_costly and is_single and feeder.reach is not None and type(network) is Stack


def outputs_by_layers(network: nn.Module, feeder: Feeder) -> Tensor:
    assert isinstance(network, Stack)
    assert feeder.reach is not None
    hops = feeder.reach // len(network.blocks)
    piecewise = copy.deepcopy(network)
    piecewise.blocks = nn.ModuleList(_InPieces(block, feeder, hops) for block in network.blocks)
    return piecewise(feeder.inputs.features, feeder.inputs.graph)


class _InPieces(nn.Module):
    def __init__(self, block: nn.Module, feeder: Feeder, hops: int) -> None:
        super().__init__()
        self._block, self._feeder, self._hops = block, feeder, hops

    def forward(self, states: Features, graph: GraphTensors) -> Tensor:
        outputs = None
        for piece in self._feeder.fields(np.arange(graph.node_count), self._hops):
            part, (places, rows) = piece.inputs.graph, piece.seeds
            found = self._block(take_rows(states, part.node_rows), part, places)
            if outputs is None:
                outputs = found.new_empty(graph.node_count, found.shape[1])
            outputs[rows] = found
        assert outputs is not None
        return outputs
