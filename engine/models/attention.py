"""What the attention layers share, with a fast path that builds no message for each arc."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.dropout import drop
from engine.models.layer import Layer
from engine.models.quantities import Quantity, mapped
from engine.models.sparse import Pattern
from engine.models.stack import StackOptions
from engine.models.tensors import GraphTensors
from engine.options import option


@dataclass(frozen=True)
class AttentionOptions(StackOptions):
    width: int = option(8, "Width of a head", low=1, high=512)
    heads: int = option(4, "Heads", "Hidden heads stand side by side.", low=1, high=16)
    output_heads: int = option(1, "Output heads", "These are averaged.", low=1, high=16, rare=True)
    attention_dropout: float = option(
        0.0,
        "Attention dropout",
        "On the weights and on what they weigh.",
        low=0,
        high=0.95,
        rare=True,
    )


class AttentionLayer(Layer):
    """Several heads, which stand side by side in a hidden layer and are averaged in the last."""

    has_attention = True

    def __init__(self, head_width: int, is_output: bool, options: AttentionOptions) -> None:
        heads = options.output_heads if is_output else options.heads
        super().__init__(head_width if is_output else head_width * heads)
        self.heads = heads
        self._averages = is_output and heads > 1
        self._dropout = options.attention_dropout

    @property
    def dropout(self) -> float:
        return self._dropout if self.training else 0.0

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        """What the softmax takes: (arcs, heads), in the order of the plain path's messages."""
        raise NotImplementedError

    def split(self, projected: Tensor) -> Tensor:
        """From (nodes, heads × width) to (nodes, heads, width)."""
        return projected.unflatten(-1, (self.heads, -1))

    def merge(self, heads: Tensor) -> Tensor:
        return heads.mean(dim=-2) if self._averages else heads.flatten(-2)

    def spell_merge(self, heads: Quantity) -> Quantity:
        if not self._averages:
            return heads
        averaging = np.tile(np.eye(self.width), self.heads) / self.heads
        return mapped("mean", averaging, heads.named("a_i", "the heads, side by side"))


class ELU(nn.ELU):
    """In training it works in place, since the backward pass then needs no exponentials."""

    def forward(self, states: Tensor) -> Tensor:
        return functional.elu(states, inplace=self.training)


def attend(
    graph: GraphTensors, wiring: GraphTensors, scores: Tensor, values: Tensor, dropout: float
) -> Tensor:
    """Σ_j softmax_j(scores) · values_j, with any scale that `graph` has on its messages.

    `values` is (nodes, heads, width), and `scores` is (arcs, heads), as in `wiring.pattern`.
    """
    weights = drop(_Softmax.apply(wiring.pattern, scores), dropout, training=True)
    if graph.message_scale is not None:
        weights = weights * graph.scale_on(wiring).unsqueeze(1)
    return _WeightedSum.apply(wiring.pattern, weights, drop(values, dropout, training=True))


def score_heads(vectors: Tensor, attention: Tensor) -> Tensor:
    """Each head's aᵀv as one product, from (rows, heads × width) and (kinds, heads, width).

    Gives (rows, kinds × heads). PyG's attention vectors are of one kind.
    """
    own_head = torch.eye(attention.shape[1], device=attention.device)
    by_head = (attention.unsqueeze(2) * own_head.unsqueeze(2)).flatten(2).flatten(0, 1)
    return functional.linear(vectors, by_head)


def rows_at(table: Tensor, rows: Tensor) -> Tensor:
    """table[rows]. torch picks single numbers several times faster than rows of one number."""
    if table.shape[1] == 1:
        return table.flatten().index_select(0, rows).unsqueeze(1)
    return table.contiguous().index_select(0, rows)


def query_key_products(arcs: Pattern, queries: Tensor, keys: Tensor) -> Tensor:
    """The target's query times the source's key, for each arc and head."""
    return _Products.apply(arcs, queries, keys)


def _over_siblings(arcs: Pattern, values: Tensor, reduction: str) -> Tensor:
    """For each arc, the reduction over all arcs that share its target."""
    reduced = torch.segment_reduce(values, reduction, offsets=arcs.offsets, unsafe=True)
    return rows_at(reduced, arcs.rows)


def _sum_at_rows(arcs: Pattern, weights: Tensor, values: Tensor) -> Tensor:
    weights, heads = weights.detach().flatten(), weights.shape[1]
    if heads > 1:
        arcs, order = arcs.for_heads(heads)
        weights = weights.index_select(0, order)
    return arcs.multiply(weights, values.detach().flatten(0, 1)).unflatten(0, (-1, heads))


def _sum_at_columns(arcs: Pattern, weights: Tensor, values: Tensor) -> Tensor:
    transpose, order = arcs.transposed
    return _sum_at_rows(transpose, rows_at(weights, order), values)


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, arcs: Pattern, scores: Tensor) -> Tensor:
        weights = (scores - _over_siblings(arcs, scores, "max")).exp_()
        weights /= _over_siblings(arcs, weights, "sum")
        ctx.arcs = arcs
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        (weights,) = ctx.saved_tensors
        weighted = weights * gradient
        return None, weighted.addcmul_(weights, _over_siblings(ctx.arcs, weighted, "sum"), value=-1)


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, arcs: Pattern, weights: Tensor, values: Tensor) -> Tensor:
        ctx.arcs = arcs
        ctx.save_for_backward(weights, values)
        return _sum_at_rows(arcs, weights, values)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        arcs, (weights, values) = ctx.arcs, ctx.saved_tensors
        return None, arcs.dot_products(gradient, values), _sum_at_columns(arcs, weights, gradient)


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, arcs: Pattern, queries: Tensor, keys: Tensor) -> Tensor:
        ctx.arcs = arcs
        ctx.save_for_backward(queries, keys)
        return arcs.dot_products(queries, keys)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        arcs, (queries, keys) = ctx.arcs, ctx.saved_tensors
        return None, _sum_at_rows(arcs, gradient, keys), _sum_at_columns(arcs, gradient, queries)
