"""How much memory a network will take on a large batch, measured on two miniatures of it."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode

from engine.models.abilities import outputs_and_penalty
from engine.models.sparse import take_rows
from engine.models.tensors import GraphTensors
from engine.training.inputs import Inputs

_FEWEST_NODES = 8


class Shape(NamedTuple):
    nodes: int
    arcs: int
    is_two_way: bool = False
    """Such a graph needs no transposed matrix for the backward pass."""

    @classmethod
    def of(cls, graph: GraphTensors) -> Self:
        return cls(graph.node_count, graph.arc_count, graph.is_two_way)


class PeakBytes(TorchDispatchMode):
    """The most that the tensors made under it held at one time."""

    def __init__(self) -> None:
        super().__init__()
        self.peak = self._held = 0
        self._counted: weakref.WeakSet[torch.UntypedStorage] = weakref.WeakSet()

    def __torch_dispatch__(
        self,
        operation: Callable[..., Any],
        _types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        result = operation(*arguments, **keywords or {})
        for one in result if isinstance(result, tuple | list) else (result,):
            if isinstance(one, Tensor) and one.layout == torch.strided:
                self._count(one.untyped_storage())
        return result

    def _count(self, storage: torch.UntypedStorage) -> None:
        if storage not in self._counted:
            self._counted.add(storage)
            self._change(storage.nbytes())
            weakref.finalize(storage, self._change, -storage.nbytes())

    def _change(self, size: int) -> None:
        self._held += size
        self.peak = max(self.peak, self._held)


def bytes_of_a_pass(network: nn.Module, inputs: Inputs) -> int:
    """Forwards and, for a network in training, backwards."""
    network.zero_grad()
    with PeakBytes() as meter, torch.set_grad_enabled(network.training):
        outputs, penalty = outputs_and_penalty(network, inputs.features, inputs.graph)
        if network.training:
            (outputs.sum() + penalty).backward()
    return meter.peak


def expected_bytes(network: nn.Module, inputs: Inputs, shape: Shape, most_items: int) -> int:
    """`bytes_of_a_pass` on so many nodes and arcs, from passes on about `most_items` of them."""
    share = min(1, max(most_items / (shape.nodes + shape.arcs), 2 * _FEWEST_NODES / shape.nodes))
    small, large = (
        bytes_of_a_pass(network, _miniature(inputs, shape, part)) for part in (share / 2, share)
    )
    return round(large + max(0, large - small) * 2 * (1 - share) / share)


def _miniature(inputs: Inputs, shape: Shape, share: float) -> Inputs:
    """The first arcs, strewn over the first nodes."""
    counts = (max(1, round(share * shape.nodes)), round(share * shape.arcs))
    nodes, arcs = (torch.arange(count, device=inputs.graph.device) for count in counts)
    strewn = torch.randint(len(nodes), (2, len(arcs)), device=nodes.device)
    graph = replace(inputs.graph.take_arcs(arcs), edge_index=strewn, loop_free=False).take(nodes)
    single = replace(graph, member=torch.zeros_like(nodes), graph_count=1)
    return Inputs(take_rows(inputs.features, nodes), single.known_two_way(shape.is_two_way))
