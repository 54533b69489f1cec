"""Shapley values (Shapley, 1953): exact for a few players, or sampled (Castro et al., 2009)."""

from dataclasses import dataclass
from math import comb
from typing import Literal

import torch
from torch import Tensor

from engine.explain.budget import BudgetOptions
from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Step
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import milestones, stage
from engine.explain.result import Completeness
from engine.options import option

_ENOUGH_ORDERS = 256
_FEWEST_ORDERS = 4


@dataclass(frozen=True)
class ShapleyOptions(BudgetOptions):
    players: Literal["edges", "nodes", "features"] = option(
        "edges", "Players", "What the credit is shared among. With no edges, the features."
    )


def _run(probe: Probe, options: ShapleyOptions, report: Report) -> Findings:
    parts = Parts.of(probe, options.players)
    if len(parts.order) == 0:
        parts = Parts.of(probe, "features" if len(probe.features) else "nodes")
    passes = options.passes(probe, _ENOUGH_ORDERS * (len(parts.order) + 1))
    if len(parts.order) < passes.bit_length():
        players, (steps, values), how = (
            parts.order,
            _exact(parts, report),
            "These values are exact.",
        )
    else:
        players = parts.order[: max(1, passes // _FEWEST_ORDERS)]
        orders = max(1, passes // len(players))
        steps, values = _sampled(parts, players, orders, report)
        how = f"These values are estimated from {orders:,} random orders."
    ends = torch.tensor([[True], [False]]).expand(-1, len(players))
    whole, empty = probe.quantity_of(parts.outputs(players, ends))
    check = Completeness(parts.kind[:-1], float(whole - empty), float(values.sum()))
    scores = parts.scores(players, values)
    steps.append(Step("Each part's mean contribution", scores, probe.prediction(probe.intact)))
    shortfall = parts.shortfall(len(players))
    return Findings(steps, (check,), (how, *shortfall), partial=bool(shortfall))


def _exact(parts: Parts, report: Report) -> tuple[list[Step], Tensor]:
    """Every coalition, from the smallest up. Each step adds the joins that make one more size."""
    players, count = parts.order, len(parts.order)
    codes, bits = torch.arange(2**count), 2 ** torch.arange(count)
    kept = (codes[:, None] & bits) > 0
    outputs = parts.outputs(players, kept, report)
    worth, sizes = parts.probe.quantity_of(outputs).double(), kept.sum(dim=1)
    values, steps = worth.new_zeros(count), []
    for size in range(1, count + 1):
        coalitions = codes[sizes == size]
        gains = worth[coalitions, None] - worth[coalitions[:, None] & ~bits]
        values = values + gains.sum(dim=0) / (count * comb(count - 1, size - 1))
        best = coalitions[worth[coalitions].argmax()]
        words = f"The best {size} of the {count} {parts.kind}"
        scores = parts.scores(players, values)
        steps.append(parts.step(words, scores, outputs[best], players[~kept[best]]))
    return steps, values


def _sampled(
    parts: Parts, players: Tensor, orders: int, report: Report
) -> tuple[list[Step], Tensor]:
    """Players join one by one. Every second order is the last reversed, which cuts the noise."""
    probe, count = parts.probe, len(players)
    rng, shown = probe.rng(), milestones(orders, MOST_FRAMES)
    total = torch.zeros(count, dtype=torch.float64)
    steps: list[Step] = []
    turns = torch.arange(count)
    for order in range(orders):
        turns = count - 1 - turns if order % 2 else torch.tensor(rng.permutation(count))
        kept = turns < torch.arange(count + 1)[:, None]
        outputs = parts.outputs(players, kept, stage(report, order, order + 1, orders))
        total = total + probe.quantity_of(outputs).double().diff()[turns]
        if order + 1 in shown:
            joined = count * (len(steps) + 1) // len(shown)
            words = f"Order {order + 1}, with {joined} of {count} {parts.kind} back"
            scores = parts.scores(players, total / (order + 1))
            steps.append(parts.step(words, scores, outputs[joined], players[~kept[joined]]))
    return steps, total / orders


SHAPLEY = Explainer(
    name="shapley",
    title="Shapley values",
    family="perturbation",
    summary="What each edge adds on average, over all orders in which the edges could be put back. "
    "Parts that stand in for each other share the credit.",
    signed=True,
    options=ShapleyOptions,
    run=_run,
    scored=("edges",),
    seeded=True,
    slow=True,
)
