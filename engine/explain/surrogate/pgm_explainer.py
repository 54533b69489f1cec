"""PGM-Explainer (Vu and Thai, 2020): which nodes the prediction depends on, by χ² tests."""

import numpy as np
import torch
from scipy import special

from engine.explain.budget import BudgetOptions
from engine.explain.declaration import Explainer, Findings, Report, Step
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import milestones
from engine.explain.result import Fit
from engine.graphs.arrays import Bools, Floats

_ENOUGH_SAMPLES = 2000
_FEWEST_SAMPLES = 8
_MOST_NODES = 2000
_SIGNIFICANCE = 0.05
_HELD_OUT_EVERY = 4
_FITS = 12
_POINTS_SHOWN = 200


def _run(probe: Probe, options: BudgetOptions, report: Report) -> Findings:
    """Blank each node's values at random, and record whether the output is then high or low.

    The paper asks whether the probability fell by 0.1, which a sure model never does. Here "high"
    is above the samples' median.
    """
    parts = Parts.of(probe, "nodes")
    nodes = parts.order[:_MOST_NODES]
    total = max(_FEWEST_SAMPLES, options.passes(probe, _ENOUGH_SAMPLES))
    kept = probe.rng().random((total, len(nodes))) < 0.5
    outputs = parts.outputs(nodes, torch.tensor(kept), report)
    quantities, steps = probe.quantity_of(outputs).numpy(), []
    for count in (count for count in milestones(total, _FITS) if count >= _FEWEST_SAMPLES):
        is_high = _above_median(quantities[:count])
        strengths, dependent = dependence(kept[:count], is_high)
        fit = _network_fit(kept[:count], is_high)
        prediction = probe.prediction(outputs[count - 1])
        blank = torch.tensor(~kept[count - 1])
        steps.append(
            Step(
                f"{count:,} samples: the output depends on {dependent.sum()} of the nodes, "
                f"and the network gets {fit.quality:.0%} of held-out samples right",
                parts.scores(nodes, torch.tensor(strengths, dtype=torch.float32)),
                prediction,
                nodes_off=parts.spread(nodes, blank),
                fit=fit,
            )
        )
    note = (
        "A score is the correlation φ between keeping the node and a high output. Below "
        f"{np.sqrt(special.chdtri(1, _SIGNIFICANCE) / total):.2f} in size, it could be chance."
    )
    left_out = len(nodes) < parts.count
    notes = (note, f"Only the nearest {len(nodes):,} nodes were tried.")[: 1 + left_out]
    return Findings(steps, notes=notes, partial=left_out)


def dependence(kept: Bools, is_high: Bools) -> tuple[Floats, Bools]:
    """Each node's φ, and whether its χ² = samples · φ² is significant."""
    covariance = (is_high - is_high.mean()) @ kept / len(kept)
    shares = kept.mean(axis=0)
    spread = np.sqrt(shares * (1 - shares)) * is_high.std()
    strengths = np.divide(covariance, spread, out=np.zeros_like(spread), where=spread > 0)
    return strengths, special.chdtrc(1, len(kept) * strengths**2) < _SIGNIFICANCE


def _above_median(quantities: Floats) -> Bools:
    """Ties with the median join the smaller side. Rounding error is not a difference."""
    middle = np.median(quantities)
    slack = 1e-5 * (1 + abs(middle))
    above, below = quantities > middle + slack, quantities < middle - slack
    return above if above.sum() >= below.sum() else ~below


def _network_fit(kept: Bools, is_high: Bools) -> Fit:
    """A Bayesian network that joins the output to each dependent node, tested on unseen samples."""
    held = np.arange(len(kept)) % _HELD_OUT_EVERY == 0
    joined = kept[:, dependence(kept[~held], is_high[~held])[1]]
    log_odds = np.zeros(held.sum())
    for sign, side in ((1, is_high & ~held), (-1, ~is_high & ~held)):
        chances = (joined[side].sum(axis=0) + 1) / (side.sum() + 2)
        likelihood = np.log(np.where(joined[held], chances, 1 - chances)).sum(axis=1)
        log_odds += sign * (np.log(side.sum() + 1) + likelihood)
    truth = is_high[held]
    return Fit(
        samples=len(kept),
        measure="accuracy on held-out samples",
        quality=float(((log_odds > 0) == truth).mean()),
        chance=float(max(truth.mean(), 1 - truth.mean())),
        observed=truth[:_POINTS_SHOWN].astype(float),
        fitted=special.expit(log_odds[:_POINTS_SHOWN]),
    )


PGM_EXPLAINER = Explainer(
    name="pgm-explainer",
    title="PGM-Explainer",
    family="surrogate",
    summary="Blanks nodes at random, and fits a small Bayesian network of those that the output "
    "depends on.",
    signed=True,
    options=BudgetOptions,
    run=_run,
    scored=("nodes",),
    seeded=True,
)
