"""Integrated gradients (Sundararajan, Taly and Yan, 2017), through Captum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from engine.explain.declaration import Explainer, Findings, Report, Step
from engine.explain.probe import Probe
from engine.explain.result import Completeness
from engine.options import Options, option

_MOST_STRETCHES = 25
Quantity = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class IntegratedGradientsOptions(Options):
    steps: int = option(50, "Steps", "Gradients taken along each path.", low=2, high=2000)


def _run(probe: Probe, options: IntegratedGradientsOptions, report: Report) -> Findings:
    """Two paths: features fade in on the whole graph, and messages fade in on whole features.

    Each is integrated stretch by stretch, so that its partial sums can be played back.
    """
    stretches = min(_MOST_STRETCHES, options.steps // 2)
    steps_each = -(-options.steps // stretches)
    of_entries = partial(probe.quantity, edges=probe.whole_edges)
    of_edges = partial(probe.quantity, probe.whole_entries)
    entries, edges = torch.zeros_like(probe.whole_entries), torch.zeros_like(probe.whole_edges)
    steps = []
    for stretch in range(stretches):
        start, end = stretch / stretches, (stretch + 1) / stretches
        entries = entries + _integrate(of_entries, probe.whole_entries, start, end, steps_each)
        edges = edges + _integrate(of_edges, probe.whole_edges, start, end, steps_each)
        steps.append(Step(_caption(probe, end), entries, edges))
        report(end)
    checks = (_check("edge", of_edges, edges), _check("feature", of_entries, entries))
    return Findings(steps, checks)


def _integrate(quantity: Quantity, whole: Tensor, start: float, end: float, steps: int) -> Tensor:
    # Captum takes a second to import, which only this method should cost.
    from captum.attr import IntegratedGradients

    def for_each(points: Tensor) -> Tensor:
        # The zero term gives a gradient even where the model ignores this input.
        return torch.stack([quantity(point) for point in points]) + 0 * points.sum(dim=1)

    if len(whole) == 0:
        return whole
    scores = IntegratedGradients(for_each).attribute(
        end * whole[None], baselines=start * whole[None], n_steps=steps, internal_batch_size=2
    )
    return scores[0].detach().float()


@torch.no_grad()
def _caption(probe: Probe, share: float) -> str:
    if len(probe.whole_edges) == 0:
        faded, value = "Features", probe.quantity(share * probe.whole_entries, probe.whole_edges)
    else:
        faded, value = "Messages", probe.quantity(probe.whole_entries, share * probe.whole_edges)
    return f"{faded} at {share:.0%} of their strength: {probe.describe(float(value))}"


@torch.no_grad()
def _check(part: str, quantity: Quantity, scores: Tensor) -> Completeness:
    change = quantity(torch.ones_like(scores)) - quantity(torch.zeros_like(scores))
    return Completeness(part, float(change), float(scores.sum()))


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
