"""A network's pass on one input, as a chain of linear maps through which relevance can go back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from engine.models.grouping import Grouping
from engine.models.sparse import Features, SparseMatrix
from engine.models.tensors import ADDED


@dataclass(frozen=True, eq=False)
class Wires:
    """Which row of an earlier stage feeds which row of this one, and by what fixed factor."""

    ends: Tensor
    """Shape (2, wires): the sender, then the receiver."""
    factors: Tensor
    """One row a wire; one column, or one for each output."""
    edge_rows: Tensor

    @classmethod
    def between(cls, senders: Tensor, receivers: Tensor, factors: Tensor | float = 1.0) -> Wires:
        """Wires that follow no edge."""
        ones = torch.ones(len(senders), 1, dtype=torch.float64, device=senders.device)
        return cls(
            torch.stack([senders, receivers]), ones * factors, torch.full_like(senders, ADDED)
        )


@dataclass(frozen=True, eq=False)
class Channel:
    """One term of a stage: factor · (the sender's values @ weight), summed at each receiver."""

    source: Stage
    weight: Tensor
    wires: Wires

    @cached_property
    def sent(self) -> tuple[Tensor, Tensor]:
        """For each sender and output, the sum of its contributions, and the sum of their sizes."""
        values = self.source.values
        return values @ self.weight, absolute(values) @ self.weight.abs()


@dataclass(frozen=True, eq=False)
class Stage:
    """activation(Σ channels + bias). The input is a stage with no channels."""

    values: Features
    channels: tuple[Channel, ...]
    layer: int
    """Counted from 1. The input is 0, and all that follows the layers is one more than the last."""
    bias: Tensor
    total: Tensor
    size: Tensor
    """The sums of all contributions but the bias, and of their sizes."""

    @classmethod
    def of_input(cls, features: SparseMatrix) -> Stage:
        nothing = features.values.new_zeros(0, 0)
        return cls(features, (), 0, nothing, nothing, nothing)

    @classmethod
    def summing(
        cls,
        channels: list[Channel],
        bias: Tensor,
        rows: int,
        layer: int,
        activation: Callable[[Tensor], Tensor] = torch.positive,
    ) -> Stage:
        total = bias.new_zeros(rows, channels[0].weight.shape[1])
        size = torch.zeros_like(total)
        for channel in channels:
            (senders, receivers), factors = channel.wires.ends, channel.wires.factors
            total.index_add_(0, receivers, factors * channel.sent[0][senders])
            size.index_add_(0, receivers, factors.abs() * channel.sent[1][senders])
        return cls(
            activation(total + bias), tuple(channels), layer, bias.expand_as(total), total, size
        )

    @property
    def dense(self) -> Tensor:
        assert isinstance(self.values, Tensor)
        return self.values

    @cached_property
    def incoming(self) -> list[Grouping]:
        """For each channel, its wires by receiver."""
        return [Grouping.by(channel.wires.ends[1], len(self.total)) for channel in self.channels]


@dataclass(frozen=True, eq=False)
class Unrolled:
    stages: list[Stage]
    rows: Tensor
    """The outputs are the mean of these rows of the last stage."""
    depth: int


def absolute(values: Features) -> Features:
    if isinstance(values, Tensor):
        return values.abs()
    return replace(values, values=values.values.abs())
