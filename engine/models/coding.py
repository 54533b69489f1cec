"""The two ends of a network that works at one width: features to states, and states to outputs."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from engine.models.aggregation import Aggregation
from engine.models.dropout import drop, drop_features
from engine.models.layer import Finish
from engine.models.pooling import PoolingOptions
from engine.models.sparse import Features, project
from engine.models.stack import LayerOptions, normaliser
from engine.options import option


@dataclass(frozen=True)
class CodedOptions(LayerOptions):
    head: Literal["last", "all"] = option(
        "last", "Head reads", "The last layer's state, or all layers' side by side.", rare=True
    )
    aggregation: Aggregation = option("sum", "Aggregation", "How a node combines its messages.")

    @property
    def read_width(self) -> int:
        return self.width * (self.depth if self.head == "all" else 1)

    def read_from(self, history: list[Tensor]) -> Tensor:
        """What the head reads of each layer's states."""
        return torch.cat(history, dim=1) if self.head == "all" else history[-1]


class Encoder(nn.Module):
    """h_i = ReLU(W x_i + b)."""

    def __init__(self, in_width: int, options: LayerOptions) -> None:
        super().__init__()
        self.dropout = options.input_dropout
        self.linear = nn.Linear(in_width, options.width)

    def forward(self, features: Features) -> Tensor:
        return project(drop_features(features, self.dropout, self.training), self.linear).relu()


class Decoder(nn.Module):
    """An MLP of two linear maps, from a node's or a graph's vector to its outputs."""

    def __init__(self, in_width: int, outputs: int, options: LayerOptions | PoolingOptions) -> None:
        super().__init__()
        self.dropout = options.dropout
        self.hidden = nn.Linear(in_width, options.width)
        self.last = nn.Linear(options.width, outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = self.hidden(drop(vectors, self.dropout, self.training))
        # A plain ReLU can die altogether in so narrow a head, which would end all learning.
        return self.last(nn.functional.leaky_relu(hidden))


def finisher(options: LayerOptions) -> Finish:
    """Normalisation, then ReLU."""
    return Finish(normaliser(options.normalisation, options.width), nn.ReLU())
