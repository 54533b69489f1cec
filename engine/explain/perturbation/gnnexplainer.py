"""GNNExplainer (Ying et al., 2019).

PyG's version leaves its mask on the model and scores an edge's two directions apart. This one
has one mask value for each edge, as the authors' code has, and touches nothing.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.perturbation.masks import NEARLY_WHOLE, blur_weight, doubts, misfit
from engine.explain.probe import Probe
from engine.options import Options, option
from engine.training.inputs import to_tensor
from engine.training.optimisers import Adam

_STARTING_NOISE = 0.1


@dataclass(frozen=True)
class GNNExplainerOptions(Options):
    steps: int = option(100, "Steps", low=1, high=5000)
    learning_rate: float = option(0.1, "Learning rate", low=1e-4, high=1, rare=True)
    edge_cost: float = option(
        0.005, "Cost of an edge", "Higher keeps fewer.", low=0, high=10, rare=True
    )
    feature_cost: float = option(1.0, "Cost of the features", low=0, high=100, rare=True)
    sharpness: float = option(
        1.0, "Sharpness", "Pushes the edge mask to 0 or 1.", low=0, high=100, rare=True
    )


def _run(probe: Probe, options: GNNExplainerOptions, report: Report) -> Findings:
    """Learn the smallest soft masks on edges and features that keep the prediction."""
    sizes = [len(probe.whole_entries), len(probe.whole_edges)]
    entry_share, edge_share = (1 / max(size, 1) for size in sizes)
    costs = torch.cat(
        [
            probe.whole_entries * options.feature_cost * entry_share,
            probe.whole_edges * options.edge_cost,
        ]
    )
    sharpness = torch.cat([0 * probe.whole_entries, probe.whole_edges * options.sharpness])
    # Drawn on the host, so that a seed starts from the same mask on every device.
    start = probe.rng().normal(NEARLY_WHOLE, _STARTING_NOISE, len(costs))
    logits = to_tensor(start, costs.device).requires_grad_()
    optimiser = Adam([([logits], 0.0)], options.learning_rate)
    every, seen, values = -(-options.steps // MOST_FRAMES), {}, logits.detach()
    for step in range(options.steps + 1):
        mask = logits.sigmoid()
        outputs = probe.outputs(*mask.split_with_sizes(sizes))
        if step % every == 0 or step == options.steps:
            seen[step] = mask.detach(), outputs.detach()
        report(step / options.steps)
        # The penalties' slopes, written out: that of a mask value's entropy is minus its logit.
        blurring = edge_share * blur_weight(step / options.steps)
        slopes = costs.addcmul(sharpness, values, value=-blurring)
        (logits.grad,) = torch.autograd.grad((misfit(probe, outputs), mask), logits, (None, slopes))
        optimiser.step()
    return Findings(_steps(probe, seen), notes=doubts(probe, mask[sizes[0] :], outputs))


def _steps(probe: Probe, seen: dict[int, tuple[Tensor, Tensor]]) -> list[Step]:
    """From the masks and the outputs at some steps. Only now does the host read them."""
    masks, outputs = map(torch.stack, zip(*seen.values(), strict=True))
    entries, edges = masks.split([len(probe.whole_entries), len(probe.whole_edges)], dim=1)
    scores = map(Scores, edges, probe.by_node(entries), probe.by_feature(entries))
    return [
        Step(f"Step {step}, under the masks: {probe.describe(prediction)}", found, prediction)
        for step, found, prediction in zip(seen, scores, probe.predictions(outputs), strict=True)
    ]


GNNEXPLAINER = Explainer(
    name="gnnexplainer",
    title="GNNExplainer",
    family="perturbation",
    summary="Learns the smallest mask on edges and features that keeps the prediction. "
    "It starts at random, so try several seeds.",
    signed=False,
    options=GNNExplainerOptions,
    run=_run,
    seeded=True,
)
