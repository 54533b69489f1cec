"""GNNExplainer (Ying et al., 2019).

PyG's version leaves its mask on the model and scores an edge's two directions apart. This one
has one mask value for each edge, as the authors' code has, and touches nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.perturbation.masks import NEARLY_WHOLE, blur_weight, doubts, misfit
from engine.explain.perturbation.replay import Replayed
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.graphs.arrays import Floats
from engine.options import Options, option
from engine.training.inputs import to_tensor
from engine.training.optimisers import Adam

_STARTING_NOISE = 0.1
_REPLAYED_FROM_STEPS = 20


@dataclass(frozen=True)
class GNNExplainerOptions(Options):
    steps: int = option(100, "Steps", low=1, high=5000)
    learning_rate: float = option(0.1, "Learning rate", low=1e-4, high=1, rare=True)
    edge_cost: float = option(
        0.005, "Cost of an edge", "Higher keeps fewer.", low=0, high=10, rare=True
    )
    feature_cost: float = option(1.0, "Cost of the features", low=0, high=100, rare=True)
    # Adam moves least the values whose gradient was once large, which are the edges that matter.
    # A push towards 1 therefore lifts the other edges above them.
    sharpness: float = option(
        0.0,
        "Sharpness",
        "Pushes the edge mask to 0 or 1, which can upset the order of the edges.",
        low=0,
        high=100,
        rare=True,
    )


def _run(probe: Probe, options: GNNExplainerOptions, report: Report) -> Findings:
    """Learn the smallest soft masks on edges and features that keep the prediction."""
    seen = _search(probe, options, _start(probe, probe.question.seed), report)
    masks, outputs = map(torch.stack, zip(*seen.values(), strict=True))
    scores, predictions = _scores(probe, masks), probe.predictions(outputs)
    steps = [
        Step(f"Step {step}, under the masks: {probe.describe(prediction)}", found, prediction)
        for step, found, prediction in zip(seen, scores, predictions, strict=True)
    ]
    return Findings(steps, notes=doubts(probe, masks[-1, len(probe.whole_entries) :], outputs[-1]))


def _run_seeds(
    probe: Probe, options: GNNExplainerOptions, seeds: Sequence[int], report: Report
) -> list[Scores]:
    """Each seed's masks lie on a copy of their own, and all copies take their steps together."""
    at_once, found = probe.copier.at_once, []
    for first in range(0, len(seeds), at_once):
        starts = np.stack([_start(probe, seed) for seed in seeds[first : first + at_once]])
        within = stage(report, first, first + len(starts), len(seeds))
        found += _scores(probe, _search(probe, options, starts, within)[options.steps][0])
    return found


def _start(probe: Probe, seed: int) -> Floats:
    """Drawn on the host, so that a seed starts from the same mask on every device."""
    count = len(probe.whole_entries) + len(probe.whole_edges)
    return probe.rng(seed).normal(NEARLY_WHOLE, _STARTING_NOISE, count)


def _search(
    probe: Probe, options: GNNExplainerOptions, start: Floats, report: Report
) -> dict[int, tuple[Tensor, Tensor]]:
    """The masks, entries before edges, and the outputs at some steps. The host reads none."""
    sizes = [len(probe.whole_entries), len(probe.whole_edges)]
    entry_share, edge_share = (1 / max(size, 1) for size in sizes)
    costs = torch.cat(
        [
            probe.whole_entries * options.feature_cost * entry_share,
            probe.whole_edges * options.edge_cost,
        ]
    )
    sharpness = torch.cat([0 * probe.whole_entries, probe.whole_edges * options.sharpness])
    logits = to_tensor(start, costs.device).requires_grad_()
    optimiser = Adam([([logits], 0.0)], options.learning_rate)
    every, seen, values = -(-options.steps // MOST_FRAMES), {}, logits.detach()
    blurring = costs.new_zeros(())

    def differentiate() -> tuple[Tensor, Tensor, Tensor]:
        mask = values.sigmoid()
        parts = [part.requires_grad_() for part in mask.split_with_sizes(sizes, -1)]
        outputs = probe.outputs(*parts)
        fitting = torch.autograd.grad(misfit(probe, outputs), parts, materialize_grads=True)
        # The penalties' slopes, written out: that of a mask value's entropy is minus its logit.
        slopes = torch.cat(fitting, -1).add_(costs).addcmul_(sharpness * blurring, values, value=-1)
        return mask, outputs.detach(), torch.ops.aten.sigmoid_backward(slopes, mask)

    is_worth_it = probe.copier.can_replay and options.steps >= _REPLAYED_FROM_STEPS
    take_step = Replayed(differentiate) if is_worth_it else differentiate
    for step in range(options.steps + 1):
        blurring.fill_(edge_share * blur_weight(step / options.steps))
        mask, outputs, logits.grad = take_step()
        if step % every == 0 or step == options.steps:
            seen[step] = mask.clone(), outputs.clone()
        report(step / options.steps)
        optimiser.step()
    return seen


def _scores(probe: Probe, masks: Tensor) -> list[Scores]:
    entries, edges = masks.split([len(probe.whole_entries), len(probe.whole_edges)], dim=1)
    return list(map(Scores, edges, probe.by_node(entries), probe.by_feature(entries)))


GNNEXPLAINER = Explainer(
    name="gnnexplainer",
    title="GNNExplainer",
    family="perturbation",
    summary="Learns the smallest mask on edges and features that keeps the prediction. "
    "It starts at random, so try several seeds.",
    signed=False,
    options=GNNExplainerOptions,
    run=_run,
    run_seeds=_run_seeds,
    seeded=True,
)
