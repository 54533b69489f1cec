"""The edges, the nodes or the features of a receptive field, as things to switch off."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.explain.declaration import Report, Scores, Step
from engine.explain.deletion import deletable, outputs_keeping
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.explain.result import Scored

_MASKS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Parts:
    probe: Probe
    kind: Scored
    count: int
    order: Tensor
    """Those that can be switched off: the nearest first, or of features, the most present."""
    name: Callable[[int], str]

    @classmethod
    def of(cls, probe: Probe, kind: Scored) -> Parts:
        hops = probe.field.hops.cpu()
        hops = torch.where(hops < 0, len(hops), hops)
        if kind == "nodes":
            return cls(probe, kind, len(hops), hops.argsort(stable=True), probe.node_name)
        if kind == "features":
            presence = probe.by_feature(probe.entry_values.abs()).cpu()
            order = presence.argsort(descending=True, stable=True)
            return cls(probe, kind, len(order), order, probe.feature_name)
        order = hops[probe.ends.cpu()].sum(dim=0).argsort(stable=True)
        return cls(probe, kind, len(order), order[deletable(probe).cpu()[order]], probe.edge_name)

    def outputs(self, chosen: Tensor, kept: Tensor, report: Report | None = None) -> Tensor:
        """For each row of `kept`, which says which of the `chosen` parts stay. All others do."""
        pieces = []
        for index, some in enumerate(kept.split(_MASKS_AT_ONCE)):
            masks = some.new_ones(len(some), self.count).index_copy(1, chosen, some)
            done = index * _MASKS_AT_ONCE
            within = report and stage(report, done, done + len(some), len(kept))
            pieces.append(outputs_keeping(self.probe, **{self.kind: masks}, report=within))
        return torch.cat(pieces).cpu()

    def spread(self, chosen: Tensor, values: Tensor) -> Tensor:
        """The chosen parts' values among zeros for the others."""
        whole = values.new_zeros(self.count).index_copy(0, chosen, values)
        return whole.to(self.probe.intact.device)

    def scores(self, chosen: Tensor, values: Tensor) -> Scores:
        return Scores(**{self.kind: self.spread(chosen, values)})

    def step(self, words: str, scores: Scores, outputs: Tensor, off: Tensor) -> Step:
        """A step that shows the prediction with the parts at these positions switched off."""
        prediction = self.probe.prediction(outputs)
        mask = self.spread(off, torch.ones_like(off, dtype=torch.bool))
        return Step(
            f"{words}: {self.probe.describe(prediction)}",
            scores,
            prediction,
            edges_off=mask if self.kind == "edges" else None,
            nodes_off=mask if self.kind == "nodes" else None,
        )

    def shortfall(self, tried: int) -> tuple[str, ...]:
        """A note, if the budget left some of the parts out."""
        if tried >= len(self.order):
            return ()
        first = "commonest" if self.kind == "features" else "nearest"
        return (
            f"The budget covered the {first} {tried:,} of {len(self.order):,} {self.kind}, and the "
            "others score 0. Raise it to cover them all.",
        )
