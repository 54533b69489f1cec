"""Integrated gradients (Sundararajan, Taly and Yan, 2017), through Captum."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.probe import Probe
from engine.explain.result import Completeness
from engine.options import Options, option


@dataclass(frozen=True)
class IntegratedGradientsOptions(Options):
    steps: int = option(50, "Steps", "Gradients taken along each path.", low=2, high=2000)


@dataclass(frozen=True, eq=False)
class _Path:
    sums: Tensor
    """The scores up to the end of each stretch."""
    outputs: Tensor
    """At the start, and at the end of each stretch."""


def _run(probe: Probe, options: IntegratedGradientsOptions, report: Report) -> Findings:
    """Two paths: features fade in on the whole graph, and messages fade in on whole features.

    Each is integrated stretch by stretch, so that its partial sums can be played back.
    """
    entries = _follow(
        probe,
        lambda points: probe.scaled_outputs(entries=points),
        probe.whole_entries,
        options.steps,
        lambda share: report(share / 2),
    )
    arcs = _follow(
        probe,
        lambda points: probe.scaled_outputs(arcs=points),
        probe.whole_arcs,
        options.steps,
        lambda share: report((1 + share) / 2),
    )
    faded, shown = ("Messages", arcs) if len(probe.arcs) else ("Features", entries)
    by_node, by_feature = probe.by_node(entries.sums), probe.by_feature(entries.sums)
    steps = []
    for index, prediction in enumerate(probe.predictions(shown.outputs[1:])):
        scores = Scores(None, by_node[index], by_feature[index], arcs.sums[index])
        share = (index + 1) / len(arcs.sums)
        caption = f"{faded} at {share:.0%} of their strength: {probe.describe(prediction)}"
        steps.append(Step(caption, scores, prediction))
    return Findings(steps, (_check(probe, "edge", arcs), _check(probe, "feature", entries)))


def _follow(
    probe: Probe, outputs_at: Callable[[Tensor], Tensor], whole: Tensor, steps: int, report: Report
) -> _Path:
    # Captum takes a second to import, which only this method should cost.
    from captum.attr import IntegratedGradients

    def quantities(points: Tensor) -> Tensor:
        # The zero term gives a gradient even where the model ignores this input.
        return probe.quantity_of(outputs_at(points)) + 0 * points.sum(dim=1)

    stretches, at_once = min(MOST_FRAMES, steps // 2), probe.copier.at_once
    steps_each = -(-steps // stretches)
    stops = torch.linspace(0, 1, stretches + 1, device=whole.device)[:, None] * whole
    if len(whole) == 0:
        return _Path(stops[1:], probe.intact.expand(stretches + 1, -1))
    parts = []
    for some in torch.arange(stretches).split(max(1, at_once // steps_each)):
        part = IntegratedGradients(quantities).attribute(
            stops[some + 1], stops[some], n_steps=steps_each, internal_batch_size=at_once
        )
        parts.append(part.detach().float())
        report(float(some[-1] + 1) / stretches)
    with torch.no_grad():
        outputs = torch.cat([outputs_at(points) for points in stops.split(at_once)])
    return _Path(torch.cat(parts).cumsum(dim=0), outputs)


def _check(probe: Probe, part: str, path: _Path) -> Completeness:
    quantities = probe.quantity_of(path.outputs)
    return Completeness(part, float(quantities[-1] - quantities[0]), float(path.sums[-1].sum()))


INTEGRATED_GRADIENTS = Explainer(
    name="integrated-gradients",
    title="Integrated gradients",
    family="gradient",
    summary="Fades the input in from nothing and adds up the gradients on the way. "
    "Scores keep their sign, and sum to the change in the output.",
    signed=True,
    options=IntegratedGradientsOptions,
    run=_run,
)
