"""What a generator declares, and what its network has to do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, as_tensor, nn

from engine.generate.examples import Outline
from engine.generate.shapes import Sample, Shape
from engine.options import Options, option
from engine.registry import Registry

DIVERGED = "Training diverged: the loss is no longer a number. Lower the learning rate."


def steps_option(default: int) -> int:
    return option(default, "Training steps", "Each takes one batch of graphs.", low=1, high=100_000)


@dataclass(frozen=True)
class GeneratorOptions(Options):
    steps: int = steps_option(1000)
    learning_rate: float = option(
        0.01, "Learning rate", "At its peak; it then falls towards zero.", low=1e-6, high=1
    )
    batch_size: int = option(32, "Graphs a batch", low=1, high=64, rare=True)
    samples: int = option(300, "Samples", "How many are drawn and scored.", low=12, high=2000)


class Network(nn.Module):
    """It draws only from the generator that it is handed, so a page may sample from it."""

    def loss(self, shapes: Sequence[Shape], rng: np.random.Generator) -> Tensor:
        """In nats a graph."""
        raise NotImplementedError

    def sample(self, count: int, rng: np.random.Generator) -> list[Sample]:
        raise NotImplementedError

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return as_tensor(array, device=next(self.parameters()).device)


@dataclass(frozen=True)
class GraphGenerator:
    name: str
    title: str
    summary: str
    options: type[GeneratorOptions]
    build: Callable[[Any, Outline], Network]
    most_nodes: int
    sequential: bool = False
    """It adds one node at a time, so its network can `complete` a graph."""
    latent: bool = False
    """Its network can `encode` graphs as vectors, and `decode` vectors."""


GENERATORS = Registry(GraphGenerator, "engine.generate.models", "generator")
