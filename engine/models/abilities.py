"""What a network may offer beyond `forward`. Training looks for these methods by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from torch import Tensor, nn

from engine.models.declaration import Architecture, ModelOptions
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors


@runtime_checkable
class Penalised(Protocol):
    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor | float]:
        """What `forward` gives, and a scalar, already weighted, that training adds to its loss."""


@runtime_checkable
class KeepsEdgeStates(Protocol):
    edge_width: int

    def forward_with_edges(self, features: Features, graph: GraphTensors) -> tuple[Tensor, Tensor]:
        """What `forward` gives, and the last states of the given arcs: (arcs, `edge_width`)."""


@runtime_checkable
class SelfTaught(Protocol):
    def own_losses(
        self, features: Features, graph: GraphTensors, is_seed: Tensor
    ) -> Iterator[Tensor]:
        """The loss of each step of one pass over this graph's seed nodes, with no label in it."""


@dataclass(frozen=True)
class Embedder(Architecture[ModelOptions]):
    """An architecture whose network is `SelfTaught`. Labels only ever fit a head on top of it."""

    is_lookup: bool = False
    """Whether it keeps a vector for each node, so that it takes node markers as its features."""


def is_lookup(architecture: Architecture[Any]) -> bool:
    return isinstance(architecture, Embedder) and architecture.is_lookup


def outputs_and_penalty(
    network: nn.Module, features: Features, graph: GraphTensors
) -> tuple[Tensor, Tensor | float]:
    # Matching a protocol is slow, and this runs in every step.
    if network.training and hasattr(network, "forward_with_penalty"):
        assert isinstance(network, Penalised)
        return network.forward_with_penalty(features, graph)
    return network(features, graph), 0.0
