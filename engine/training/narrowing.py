"""The seeds' outputs, with each layer computed only for the nodes that later layers read.

Nine in ten nodes of a sampled batch lie on its rim, where only their features count.
"""

from itertools import pairwise
from weakref import WeakKeyDictionary

from torch import Tensor, nn

from engine.models.stack import Stack
from engine.models.tensors import GraphTensors
from engine.training.feeder import Batch

_Stage = tuple[GraphTensors, Tensor]
"""What a layer runs on, and the places of the nodes whose results are kept."""

NARROWED_FROM_NODES = 10_000
_stages_of: WeakKeyDictionary[Batch, list[_Stage]] = WeakKeyDictionary()
"""Finding them waits for a GPU, and some batches serve in every epoch."""


def narrows(network: nn.Module, batch: Batch) -> bool:
    node_count = batch.inputs.graph.node_count
    is_worth_it = batch.recurs or node_count >= NARROWED_FROM_NODES
    if not (batch.reach and is_worth_it and isinstance(network, Stack)):
        return False
    return network.is_local and 2 * len(batch.seeds[0]) < node_count


def seed_outputs(network: nn.Module, batch: Batch) -> Tensor:
    """For a network that `narrows`."""
    assert isinstance(network, Stack)
    options, states = network.options, batch.inputs.features
    if batch not in _stages_of:
        _stages_of[batch] = _stages(batch, options.depth)
    read: list[Tensor] = []
    for block, (graph, kept) in zip(network.blocks, _stages_of[batch], strict=True):
        states = block(states, graph, kept)
        earlier = read if options.head == "all" else []
        read = [*(one.index_select(0, kept) for one in earlier), states]
    return network.outputs_from(read)


def _stages(batch: Batch, depth: int) -> list[_Stage]:
    assert batch.reach is not None
    graph, hops_a_layer = batch.inputs.graph, batch.reach // depth
    needed = [batch.is_seed]
    while len(needed) < depth:
        needed.insert(0, _within(graph, needed[0], hops_a_layer))
    stages = [(graph, needed[0].nonzero().flatten())]
    for before, now in pairwise(needed):
        graph, kept = stages[-1]
        stages.append((graph.cut(kept), now[before].nonzero().flatten()))
    return stages


def _within(graph: GraphTensors, nodes: Tensor, hops: int) -> Tensor:
    """Takes a mask, and gives one."""
    source, target = graph.edge_index
    for _ in range(hops):
        nodes = nodes.index_fill(0, source[nodes[target]], True)
    return nodes
