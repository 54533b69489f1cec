"""Occlusion (Zeiler and Fergus, 2014), with edges really deleted."""

from dataclasses import replace

import torch

from engine.explain.budget import BudgetOptions
from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.explain.result import Scored

_SHOWN: dict[Scored, int] = {"edges": 16, "nodes": 5, "features": 3}
_MOST_OF_A_KIND = 20_000


def _run(probe: Probe, options: BudgetOptions, report: Report) -> Findings:
    """What the explained quantity loses without each part alone. The largest losses are shown."""
    kinds = [Parts.of(probe, kind) for kind in _SHOWN]
    counts = _share_out([len(parts.order) for parts in kinds], options.passes(probe))
    scores = Scores(
        **{parts.kind: parts.spread(parts.order[:0], torch.zeros(0)) for parts in kinds}
    )
    steps: list[Step] = []
    notes: tuple[str, ...] = ()
    done = 0
    for parts, count in zip(kinds, counts, strict=True):
        chosen = parts.order[:count]
        progress = stage(report, done, done + count, sum(counts) or 1)
        outputs = parts.outputs(chosen, ~torch.eye(count, dtype=torch.bool), progress)
        losses = probe.quantity_of(probe.intact).cpu() - probe.quantity_of(outputs)
        shown = losses.abs().argsort(descending=True, stable=True)[: _SHOWN[parts.kind]].sort()[0]
        for index in shown.tolist():
            so_far = parts.spread(chosen[: index + 1], losses[: index + 1])
            words = f"Without {parts.kind[:-1]} {parts.name(int(chosen[index]))}"
            partial_scores = replace(scores, **{parts.kind: so_far})
            steps.append(parts.step(words, partial_scores, outputs[index], chosen[index, None]))
        scores = replace(scores, **{parts.kind: parts.spread(chosen, losses)})
        notes, done = notes + parts.shortfall(count), done + count
    steps.append(
        Step("Each part's loss when it alone is gone", scores, probe.prediction(probe.intact))
    )
    return Findings(steps, notes=notes, partial=bool(notes))


def _share_out(wanted: list[int], passes: int) -> list[int]:
    """Each kind in turn may take two thirds of what is left, or more if later ones need less."""
    counts = []
    for index, own in enumerate(wanted):
        room = max(passes - passes // 3, passes - sum(wanted[index + 1 :]))
        counts.append(min(own, room, _MOST_OF_A_KIND))
        passes -= counts[-1]
    return counts


OCCLUSION = Explainer(
    name="occlusion",
    title="Occlusion",
    family="perturbation",
    summary="Deletes each edge alone, and blanks each node and feature, and measures what the "
    "output loses. It misses parts that can stand in for each other.",
    signed=True,
    options=BudgetOptions,
    run=_run,
)
