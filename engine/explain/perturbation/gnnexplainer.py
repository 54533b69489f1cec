"""GNNExplainer (Ying et al., 2019).

PyG's version leaves its mask on the model and scores an edge's two directions apart. This one
has one mask value for each edge, as the authors' code has, and touches nothing.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.perturbation.masks import blur, mean_or_zero, misfit
from engine.explain.probe import Probe
from engine.options import Options, option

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
    rng = torch.Generator().manual_seed(probe.question.seed)
    entries, edges = (_start(whole, rng) for whole in (probe.whole_entries, probe.whole_edges))
    optimiser = torch.optim.Adam([entries, edges], lr=options.learning_rate, fused=True)
    every = -(-options.steps // MOST_FRAMES)
    steps = []
    for step in range(options.steps + 1):
        entry_mask, edge_mask = entries.sigmoid(), edges.sigmoid()
        outputs = probe.outputs(entry_mask, edge_mask)
        if step % every == 0 or step == options.steps:
            prediction = probe.prediction(outputs)
            caption = f"Step {step}, under the masks: {probe.describe(prediction)}"
            steps.append(Step(caption, _scores(probe, entry_mask, edge_mask), prediction))
        report(step / options.steps)
        loss = (
            misfit(probe, outputs)
            + options.edge_cost * edge_mask.sum()
            + options.sharpness * blur(edges, step / options.steps)
            + options.feature_cost * mean_or_zero(entry_mask)
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return Findings(steps)


def _start(whole: Tensor, rng: torch.Generator) -> Tensor:
    # Drawn on the CPU, so that a seed starts from the same mask on every device.
    noise = torch.randn(len(whole), generator=rng)
    return (_STARTING_NOISE * noise).to(whole.device).requires_grad_()


def _scores(probe: Probe, entry_mask: Tensor, edge_mask: Tensor) -> Scores:
    kept = entry_mask.detach()
    return Scores(edge_mask.detach(), probe.by_node(kept), probe.by_feature(kept))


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
