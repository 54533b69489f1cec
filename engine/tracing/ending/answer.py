"""From the vector that the head reads to the prediction itself."""

from __future__ import annotations

import numpy as np
from torch import Tensor, nn

from engine.models.architectures.nested import Nested
from engine.models.architectures.sortpool import SortPool
from engine.models.coding import Decoder
from engine.models.quantities import Given, Quantity, applied, rescaled
from engine.models.stack import Stack
from engine.models.update import linear
from engine.tracing.recorder import Passes
from engine.training.run import Objective
from engine.training.unsupervised import EmbeddingNetwork

_LEAK = 0.01


def head_of(network: nn.Module) -> nn.Module | None:
    """None where the last layer gives the outputs itself, or a user's own code follows it."""
    if isinstance(network, Nested):
        return head_of(network.outer)
    if isinstance(network, SortPool):
        return network.reader
    return getattr(network, "head", None) or getattr(network, "decoder", None)


def scores_of(network: nn.Module, passes: Passes, slot: int, owner: str) -> Quantity:
    """The outputs in one row of the network's. `owner` is "i" for a node, and "G" for a graph."""
    head = head_of(network)
    if head is None:
        symbol = "h′_i" if isinstance(network, Stack | Nested) else f"y_{owner}"
        return Given.of(symbol, "the network’s output", passes[network][0].output[slot])
    if isinstance(head, nn.Sequential):
        first, last = (part for part in head if isinstance(part, nn.Linear))
        title = "what the convolutions make of the sorted table"
        given = Given.of("h_G", title, passes[first][0].given[slot])
        hidden: Quantity = applied("ReLU", linear(first, given, "1"))
    elif isinstance(head, Decoder):
        before = linear(head.hidden, _read(network, passes[head][0].given[slot], owner), "1")
        slopes = np.where(before.value < 0, _LEAK, 1)
        hidden, last = rescaled("LeakyReLU", slopes, 0 * slopes, before), head.last
    else:
        assert isinstance(head, nn.Linear)
        given = _read(network, passes[head][0].given[slot], owner)
        return linear(head, given).named(f"y_{owner}", "scores")
    return linear(last, hidden.named(f"z_{owner}", "hidden layer"), "2").named(
        f"y_{owner}", "scores"
    )


def prediction_of(scores: Quantity, objective: Objective, owner: str) -> Quantity:
    """As `Objective.interpret`."""
    if objective.kind == "regression":
        spread, mean = (
            Given.of(symbol, f"the label’s {name} in training", np.full_like(scores.value, value))
            for symbol, name, value in (
                ("σ", "spread", objective.spread),
                ("μ", "mean", objective.mean),
            )
        )
        return (spread * scores + mean).named(f"p_{owner}", "prediction")
    function = "softmax" if objective.kind == "classes" else "sigmoid"
    return applied(function, scores).named(f"p_{owner}", "probabilities")


def _read(network: nn.Module, vector: Tensor, owner: str) -> Given:
    title = "graph’s vector" if owner == "G" else "what the head reads"
    if isinstance(network, EmbeddingNetwork):
        title = "embedding, scaled to length 1"
    return Given.of(f"h_{owner}", title, vector)
