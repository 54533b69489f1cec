"""GNNExplainer (Ying et al., 2019).

PyG's version leaves its mask on the model and scores an edge's two directions apart. This one
has one mask value for each edge, as the authors' code has, and touches nothing.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from engine.explain.declaration import Explainer, Findings, Report, Step
from engine.explain.probe import Probe
from engine.options import Options, option

_MOST_FRAMES = 25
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
    entries, edges = (_starting_logits(whole) for whole in (probe.whole_entries, probe.whole_edges))
    optimiser = torch.optim.Adam([entries, edges], lr=options.learning_rate)
    with torch.no_grad():
        original = probe.quantity(probe.whole_entries, probe.whole_edges)
    every = -(-options.steps // _MOST_FRAMES)
    steps = []
    for step in range(options.steps + 1):
        entry_mask, edge_mask = entries.sigmoid(), edges.sigmoid()
        quantity = probe.quantity(entry_mask, edge_mask)
        if step % every == 0 or step == options.steps:
            caption = f"Step {step}, under the masks: {probe.describe(quantity.item())}"
            steps.append(Step(caption, entry_mask.detach(), edge_mask.detach()))
            report(step / options.steps)
        loss = (
            _misfit(probe, quantity, original)
            + options.edge_cost * edge_mask.sum()
            + options.sharpness * _mean(functional.softplus(edges) - edge_mask * edges)
            + options.feature_cost * _mean(entry_mask)
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return Findings(steps)


def _starting_logits(whole: Tensor) -> Tensor:
    # Drawn on the CPU, so that a seed starts from the same mask on every device.
    return (_STARTING_NOISE * torch.randn(len(whole))).to(whole.device).requires_grad_()


def _misfit(probe: Probe, quantity: Tensor, original: Tensor) -> Tensor:
    if probe.objective.kind == "regression":
        return ((quantity - original) / probe.objective.spread).square()
    return -functional.logsigmoid(quantity)


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)


GNNEXPLAINER = Explainer(
    name="gnnexplainer",
    title="GNNExplainer",
    family="perturbation",
    summary="Learns the smallest mask on edges and features that keeps the prediction. "
    "It starts at random, so try several seeds.",
    signed=False,
    options=GNNExplainerOptions,
    run=_run,
)
