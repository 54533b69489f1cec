"""Deletion and insertion curves, and a permutation test of the gap between them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import special

from engine.explain.checks.evidence import Curve, Fidelity, Trial
from engine.explain.checks.ranking import best_first, top_size
from engine.explain.declaration import Report
from engine.explain.deletion import deletable, outputs_keeping
from engine.explain.probe import Probe
from engine.explain.result import Scored
from engine.graphs.arrays import Bools, Floats, Ints

POINTS = 7
"""Sizes on a curve between none and all, evenly spaced on a log scale."""
_ROUNDING = 1e-6
_OWN_STREAM = 0x5EED
"""Keeps the random rankings apart from whatever a method draws with the same seed."""


@dataclass(frozen=True, eq=False)
class Bench:
    """Removes one kind of part from one prediction's receptive field."""

    probe: Probe
    part: Scored

    @cached_property
    def removable(self) -> Bools:
        probe = self.probe
        if self.part == "edges":
            return deletable(probe).cpu().numpy()
        return np.ones(len(probe.node_rows if self.part == "nodes" else probe.features), bool)

    @property
    def count(self) -> int:
        return int(self.removable.sum())

    @property
    def regression(self) -> bool:
        return self.probe.objective.kind == "regression"

    @cached_property
    def intact(self) -> float:
        return float(self._readings(self.probe.intact))

    @cached_property
    def sizes(self) -> Ints:
        between = np.geomspace(1, max(self.count - 1, 1), POINTS).round().astype(int)
        top = top_size(self.count)
        between[1 + np.abs(between[1:] - top).argmin()] = top
        return np.unique([0, *between, self.count])

    def order(self, merits: Floats) -> Ints:
        order = best_first(merits, self.probe.question.seed)
        return order[self.removable[order]]

    def curves(self, orders: list[Ints], sizes: Ints, report: Report | None = None) -> Floats:
        """Shape (orders, 2, sizes): without the first so many parts, and with those alone."""
        readings = []
        at_once = max(1, 4 * self.probe.copier.at_once // (2 * len(sizes)))
        for start in range(0, len(orders), at_once):
            some = np.stack(orders[start : start + at_once])
            ranks = np.zeros((len(some), len(self.removable)), dtype=int)
            np.put_along_axis(ranks, some, np.arange(self.count), axis=1)
            leading = ranks[:, None] < sizes[:, None]
            kept = torch.from_numpy(np.stack([~leading, leading], axis=1)).flatten(0, 2)
            masks = (kept if part == self.part else None for part in ("edges", "nodes", "features"))
            edges, nodes, features = masks
            readings.append(self._readings(outputs_keeping(self.probe, edges, nodes, features)))
            if report:
                report((start + len(some)) / len(orders))
        return np.concatenate(readings).reshape(len(orders), 2, len(sizes))

    def loss(self, readings: Floats) -> Floats:
        """How much of the prediction is gone."""
        return np.abs(self.intact - readings) if self.regression else self.intact - readings

    def fidelity(self, order: Ints) -> Fidelity:
        top = top_size(self.count)
        plus, minus = self.loss(self.curves([order], np.array([top]))).ravel().tolist()
        return Fidelity(top, plus, minus, 1 - top / self.count)

    def trial(
        self, merits: Floats, nearness: Floats | None, random_count: int, report: Report
    ) -> Trial:
        """A ranking that is itself random is one more draw among the others, so p is exact."""
        rng = np.random.default_rng([self.probe.question.seed, _OWN_STREAM, self.count])
        parts, order = np.flatnonzero(self.removable), self.order(merits)
        orders = [order, *(rng.permutation(parts) for _ in range(random_count))]
        if nearness is not None:
            orders.append(self.order(nearness))
        between = self.curves(orders, self.sizes[1:-1], report)
        ends = self.curves([order], self.sizes[[0, -1]]).repeat(len(orders), axis=0)
        curves = np.concatenate([ends[..., :1], between, ends[..., 1:]], axis=2)
        losses = self.loss(between).mean(axis=2)
        gaps, randoms = losses[:, 0] - losses[:, 1], slice(1, 1 + random_count)
        unit = self.probe.objective.spread if self.regression else 1
        rounding = _ROUNDING * unit
        deletion, insertion = (
            Curve(
                one[0],
                np.percentile(one[randoms], [5, 50, 95], axis=0),
                None if nearness is None else one[-1],
            )
            for one in curves.swapaxes(0, 1)
        )
        return Trial(
            self.part,
            order,
            self.sizes,
            deletion,
            insertion,
            self.fidelity(order),
            gap=float(gaps[0]),
            distance_gap=None if nearness is None else float(gaps[-1]),
            random_count=random_count,
            better=int((gaps[randoms] > gaps[0] + rounding).sum()),
            tied=int((np.abs(gaps[randoms] - gaps[0]) <= rounding).sum()),
            swing=float(np.abs(curves[: 1 + random_count] - self.intact).max() / unit),
        )

    def _readings(self, outputs: torch.Tensor) -> Floats:
        """Against a named rival, the probability is that of the class given one of the two."""
        quantity = self.probe.quantity_of(outputs.double()).cpu().numpy()
        return quantity if self.regression else special.expit(quantity)
