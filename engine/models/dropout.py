"""Dropout that is quick on a CPU, keeps sparse features sparse, and holds little memory."""

from math import ceil
from typing import Any

import torch
from torch import Tensor

from engine.models.sparse import Features, SparseMatrix

_COMPACT_FROM = 2**22


def drop(values: Tensor, rate: float, training: bool) -> Tensor:
    """Random numbers are the main cost on a CPU, so each draw decides four values."""
    if not training or rate == 0:
        return values
    count = values.numel()
    draws = values.new_empty(-(-count // 4), dtype=torch.int64).random_(-(2**63), None)
    uniform, least = draws.view(torch.int16)[:count].view(values.shape), ceil((rate - 0.5) * 2**16)
    if count >= _COMPACT_FROM:
        return _Masked.apply(values, uniform >= least, rate)
    kept = torch.ge(uniform, least, out=values.new_empty(values.shape)).div_(1 - rate)
    return values * kept if values.requires_grad else kept.mul_(values)


def drop_features(features: Features, rate: float, training: bool) -> Features:
    """Draws for the non-zeros alone, since a dropped zero is still zero."""
    if isinstance(features, Tensor):
        return drop(features, rate, training)
    if not training or rate == 0:
        return features
    return SparseMatrix(features.pattern, drop(features.values, rate, training))


class _Masked(torch.autograd.Function):
    """Keeps a byte for each value until the backward pass, where a product would keep four."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, kept: Tensor, rate: float) -> Tensor:
        ctx.rate = rate
        ctx.save_for_backward(kept)
        return _masked(values, kept, rate)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (kept,) = ctx.saved_tensors
        return _masked(gradient, kept, ctx.rate), None, None


def _masked(values: Tensor, kept: Tensor, rate: float) -> Tensor:
    return kept.view(torch.uint8).to(values.dtype).div_(1 - rate).mul_(values)
