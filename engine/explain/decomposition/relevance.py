"""Passes relevance back through the stages, summed at each node or kept apart for each walk."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.explain.decomposition.stages import Channel, Stage, Unrolled
from engine.explain.probe import Probe

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Rule:
    """A contribution c to a sum of sign s earns a share in step with plain · c + s · size · |c|."""

    plain: float
    size: float
    counts_bias: bool = True

    @classmethod
    def gamma(cls, gamma: float) -> Rule:
        """Contributions of the sum's own sign count 1 + γ times. Inputs may be of either sign."""
        return cls(1 + gamma / 2, gamma / 2)


EXCITATION = Rule(0.5, 0.5, counts_bias=False)
"""Only contributions of the sum's own sign count."""


@dataclass(frozen=True, eq=False)
class Parcels:
    """Relevance on its way back: a vector for each trail, whose first node is where it is now."""

    trails: Tensor
    relevance: Tensor

    @classmethod
    def merged(cls, several: list[Parcels]) -> Parcels:
        trails = torch.cat([one.trails for one in several])
        relevance = torch.cat([one.relevance for one in several])
        alive = relevance.any(dim=1)
        trails, relevance = trails[alive], relevance[alive]
        # Column by column, since a unique over whole rows is slow.
        slots = torch.zeros_like(trails[:, 0])
        distinct = slots
        for column in trails.T:
            distinct, slots = (slots << 32 | column).unique(return_inverse=True)
        kept = trails.new_zeros(len(distinct), trails.shape[1]).index_copy(0, slots, trails)
        totals = relevance.new_zeros(len(distinct), relevance.shape[1])
        return cls(kept, totals.index_add(0, slots, relevance))


@dataclass(frozen=True, eq=False)
class Handover:
    """What goes back along some wires of one channel."""

    channel: Channel
    wires: Tensor
    plain: Tensor
    sized: Tensor
    """What each output pays for a unit of contribution, and for a unit of its size."""

    @property
    def senders(self) -> Tensor:
        return self.channel.wires.ends[0, self.wires]

    @property
    def amounts(self) -> Tensor:
        sums, sizes = (part[self.senders] for part in self.channel.sent)
        return (self.plain * sums + self.sized * sizes).sum(dim=1)

    def by_unit(self) -> Tensor:
        """Among the sender's units. The input is too wide for that, and gets one total."""
        source, weight = self.channel.source, self.channel.weight.t()
        if not source.channels:
            return self.amounts[:, None]
        values = source.dense[self.senders]
        return values * (self.plain @ weight) + values.abs() * (self.sized @ weight.abs())


class Descent:
    """One pass from the outputs to the input. With `most_walks`, trails remember their nodes."""

    def __init__(
        self,
        probe: Probe,
        unrolled: Unrolled,
        rule_of: Callable[[Stage], Rule],
        most_walks: int = 0,
    ) -> None:
        self._stages, self._rule_of, self._most_walks = unrolled.stages, rule_of, most_walks
        self.pruned = False
        top, rows = self._stages[-1], unrolled.rows
        outputs = top.dense[rows].mean(dim=0).requires_grad_()
        quantity = probe.quantity_of(outputs)
        # The quantity is read as a fixed mix of the outputs. What is left of it acts as a bias.
        (self._mix,) = torch.autograd.grad(quantity, outputs)
        relevance = self._mix * top.dense[rows] / len(rows)
        self.whole = float(quantity.detach())
        if rule_of(top) == EXCITATION:
            relevance = (self._mix * top.total[rows] + self._mix.abs() * top.size[rows]).clamp(
                min=0
            )
            relevance, self.whole = relevance / relevance.sum().clamp(min=_ROUNDING), 1.0
        self.absorbed = self.whole - float(relevance.sum())
        trails = rows[:, None].repeat(1, unrolled.depth + 1 if most_walks else 1)
        self.waiting = {top: [Parcels(trails, relevance)]}

    def __iter__(self) -> Iterator[tuple[Stage, list[Handover]]]:
        """Each stage in turn, just after it has handed its relevance back."""
        for stage in self._stages[:0:-1]:
            parcels = self._within_budget(stage, Parcels.merged(self.waiting.pop(stage)))
            plain, sized = self._rates(stage, parcels)
            handovers = []
            for channel, incoming in zip(stage.channels, stage.incoming, strict=True):
                wires, owners = incoming.of(parcels.trails[:, 0])
                factors = channel.wires.factors[wires]
                one = Handover(
                    channel, wires, plain[owners] * factors, sized[owners] * factors.abs()
                )
                trails = parcels.trails[owners]
                trails[:, : stage.layer] = one.senders[:, None]
                self.waiting.setdefault(channel.source, []).append(Parcels(trails, one.by_unit()))
                handovers.append(one)
            yield stage, handovers

    def _rates(self, stage: Stage, parcels: Parcels) -> tuple[Tensor, Tensor]:
        rule, rows = self._rule_of(stage), parcels.trails[:, 0]
        total, size, bias = stage.total[rows], stage.size[rows], stage.bias[rows]
        is_top = stage is self._stages[-1] and rule == EXCITATION
        sign = torch.where((self._mix if is_top else total + bias) < 0, -1, 1)
        of_bias = (rule.plain * bias + rule.size * sign * bias.abs()) * rule.counts_bias
        whole = rule.plain * total + rule.size * sign * size + of_bias
        shared = whole.abs() > _ROUNDING * size
        rate = torch.where(shared, parcels.relevance / whole, 0)
        self.absorbed += float((rate * of_bias).sum() + parcels.relevance[~shared].sum())
        return rule.plain * rate, rule.size * sign * rate

    def _within_budget(self, stage: Stage, parcels: Parcels) -> Parcels:
        """The largest parcels, as many as can go on without passing the limit on walks."""
        if not self._most_walks:
            return parcels
        order = parcels.relevance.abs().sum(dim=1).argsort(descending=True, stable=True)
        branches = torch.stack([incoming.counts for incoming in stage.incoming]).sum(dim=0)
        fitting = int((branches[parcels.trails[order, 0]].cumsum(0) <= self._most_walks).sum())
        kept = order[: max(1, fitting)]
        self.pruned |= len(kept) < len(order)
        return Parcels(parcels.trails[kept], parcels.relevance[kept])
