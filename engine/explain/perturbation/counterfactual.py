"""The fewest deletions found that flip a prediction (the aim of Lucic et al., 2022, by search)."""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import torch
from torch import Tensor

from engine.explain.budget import BudgetOptions
from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Step
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import milestones, stage
from engine.explain.result import Counterfactual
from engine.options import option

_ENOUGH_PASSES = 20_000
_MOST_CANDIDATES = 4000


@dataclass(frozen=True)
class CounterfactualOptions(BudgetOptions):
    shift: float = option(
        0.5,
        "Shift",
        "A predicted number has flipped once it moves by this many standard deviations.",
        low=0.001,
        high=100,
        rare=True,
    )


class _Search:
    """A set of deletions is a mask on the candidates. Its margin is below zero once it flips."""

    def __init__(self, probe: Probe, options: CounterfactualOptions, report: Report) -> None:
        self._probe, self._shift, self._report = probe, options.shift, report
        self._passes = self.left = options.passes(probe, _ENOUGH_PASSES)
        self.parts = Parts.of(probe, "edges")
        self.candidates = self.parts.order[: min(_MOST_CANDIDATES, max(1, self.left // 4))]
        self._singles = torch.eye(len(self.candidates), dtype=torch.bool)
        self.nothing = torch.zeros(len(self.candidates), dtype=torch.bool)
        self.side = 1 if self._lead(probe.intact) >= 0 else -1
        self.cut_short = len(self.candidates) < len(self.parts.order)

    def margins(self, deleted: Tensor) -> Tensor:
        done = self._passes - self.left
        self.left -= len(deleted)
        progress = stage(self._report, done, done + len(deleted), self._passes)
        return self.side * self._lead(self.parts.outputs(self.candidates, ~deleted, progress))

    def greedy(self) -> tuple[Tensor, bool]:
        """Rank the edges that remain, try the top few together, delete the best, and rank again."""
        deleted = best = self.nothing
        lowest = float(self.side * self._lead(self._probe.intact))
        while not deleted.all() and (lowest >= 0 or deleted.sum() + 1 < best.sum()):
            rest = (~deleted).nonzero().flatten()
            if self.left < 2 * len(rest) + (int(best.sum()) if lowest < 0 else 0):
                self.cut_short = True
                break
            ranked = rest[self.margins(deleted | self._singles[rest]).argsort(stable=True)]
            if lowest < 0:
                ranked = ranked[: int(best.sum() - deleted.sum()) - 1]
            tried = deleted | self._singles[ranked].cummax(dim=0).values
            margins = self.margins(tried)
            flips = (margins < 0).nonzero().flatten()
            pick = int(flips[0] if len(flips) else margins.argmin())
            if len(flips) or margins[pick] < lowest:
                best, lowest = tried[pick], float(margins[pick])
            deleted = tried[pick // 4]
        return best, lowest < 0

    def pruned(self, deleted: Tensor) -> Tensor:
        """Put back edges for as long as the flip survives."""
        while 1 < deleted.sum() <= self.left:
            tried = deleted & ~self._singles[deleted]
            margins = self.margins(tried)
            if margins.min() >= 0:
                break
            deleted = tried[margins.argmin()]
        return deleted

    def exhaustive(self, below: int) -> tuple[Tensor | None, bool]:
        """The smallest set under this size that flips, and whether all smaller ones were tried."""
        count = len(self.candidates)
        for size in range(1, below):
            if comb(count, size) > self.left:
                return None, False
            tried = self._singles[torch.tensor(list(combinations(range(count), size)))].any(dim=1)
            margins = self.margins(tried)
            if margins.min() < 0:
                return tried[margins.argmin()], True
        return None, True

    def needs(self, deleted: Tensor) -> Tensor:
        """How far the margin recovers when each deleted edge alone is put back."""
        margins = self.margins(torch.cat([deleted[None], deleted & ~self._singles[deleted]]))
        return margins[1:] - margins[0]

    def _lead(self, outputs: Tensor) -> Tensor:
        probe = self._probe
        if probe.objective.kind == "regression":
            return self._shift - (outputs[..., 0] - float(probe.intact[0])).abs()
        if probe.objective.kind == "classes" and probe.rival is None:
            return outputs[..., probe.chosen] - probe.other_outputs(outputs).amax(dim=-1)
        return probe.quantity_of(outputs)


def _run(probe: Probe, options: CounterfactualOptions, report: Report) -> Findings:
    search = _Search(probe, options, report)
    parts = search.parts
    deleted, flipped = search.greedy()
    deleted = search.pruned(deleted) if flipped else deleted
    smaller, thorough = search.exhaustive(int(deleted.sum()) if flipped else len(deleted) + 1)
    if smaller is not None:
        deleted, flipped = smaller, True
    thorough = thorough and len(search.candidates) == len(parts.order)
    needs, order = search.needs(deleted).sort(descending=True, stable=True)
    edges = search.candidates[deleted][order]
    counts = torch.tensor([0, *milestones(len(edges), MOST_FRAMES)])
    outputs = parts.outputs(edges, torch.arange(len(edges)) >= counts[:, None])
    steps = [
        _step(parts, edges[:count], search.side * needs[:count], after)
        for count, after in zip(counts.tolist(), outputs, strict=True)
    ]
    found = Counterfactual(
        tuple(probe.edge_rows.cpu()[edges].tolist()),
        flipped,
        flipped and thorough,
        _outcome(probe, outputs[-1]),
        probe.prediction(outputs[-1]),
    )
    partial = not thorough and (search.cut_short or not flipped)
    return Findings(steps, notes=(_note(flipped, thorough),), partial=partial, counterfactual=found)


def _step(parts: Parts, edges: Tensor, values: Tensor, outputs: Tensor) -> Step:
    words = f"Deletion {len(edges)}, of {parts.name(int(edges[-1]))}" if len(edges) else "Intact"
    return parts.step(words, parts.scores(edges, values), outputs, edges)


def _outcome(probe: Probe, outputs: Tensor) -> str:
    names = probe.objective.names
    if probe.objective.kind == "multi-label" and probe.rival is None:
        return ("" if outputs[probe.chosen] > 0 else "not ") + names[probe.chosen]
    return names[int(outputs.argmax())]


def _note(flipped: bool, thorough: bool) -> str:
    if flipped:
        return "No fewer would do." if thorough else "Fewer might do: not every set was tried."
    if thorough:
        return "No set of deletions flips the prediction."
    return "No deletions found within the budget flip the prediction. Any shown came closest."


COUNTERFACTUAL = Explainer(
    name="counterfactual",
    title="Counterfactual",
    family="perturbation",
    summary="The fewest edge deletions found that flip the prediction.",
    signed=True,
    options=CounterfactualOptions,
    run=_run,
    slow=True,
    scored=("edges",),
)
