"""GNN-LRP (Schnake et al., 2021): the relevance of each walk through the layers."""

from dataclasses import dataclass, replace

from engine.explain.declaration import Explainer, Findings, Report, Step
from engine.explain.decomposition.layerwise import pass_back
from engine.explain.decomposition.relevance import Descent, Parcels, Rule
from engine.explain.decomposition.stages import Stage
from engine.explain.decomposition.unroll import refusal, unroll
from engine.explain.probe import Probe
from engine.explain.result import Walk
from engine.options import Options, option

_NUMBERS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class GNNLRPOptions(Options):
    walks: int = option(10, "Walks", "How many of the strongest to list.", low=1, high=200)
    gamma: float = option(3.0, "γ at the input", "It falls to 0 at the output.", low=0, high=100)
    budget: int = option(
        0, "Budget", "Walks followed at once. 0 fits the model's width.", low=0, high=500_000
    )


def _run(probe: Probe, options: GNNLRPOptions, report: Report) -> Findings:
    """Edges, nodes and features get their sums over all walks, which need no list of the walks."""
    unrolled = unroll(probe)
    stages, depth = unrolled.stages, unrolled.depth
    top_layer = stages[-1].layer

    def rule_of(stage: Stage) -> Rule:
        return Rule.gamma(options.gamma * (top_layer - stage.layer) / max(top_layer - 1, 1))

    findings = pass_back(probe, unrolled, rule_of)
    widest = max(stage.total.shape[1] for stage in stages)
    descent = Descent(
        probe, unrolled, rule_of, options.budget or _NUMBERS_AT_ONCE // max(widest, depth)
    )
    for done, _ in enumerate(descent, 1):
        report(done / len(stages))
    walks = Parcels.merged(descent.waiting[stages[0]])
    relevance, scores = walks.relevance.flatten(), findings.steps[-1].scores
    steps = list(findings.steps)
    for index in relevance.abs().argsort(descending=True, stable=True)[: options.walks]:
        nodes = walks.trails[index]
        rows = tuple(probe.node_rows[nodes].tolist())
        ids = tuple(probe.field.graph.node_ids[row] for row in rows)
        walk = Walk(rows, ids, float(relevance[index]))
        route = " → ".join(probe.node_name(node) for node in nodes.tolist())
        steps.append(Step(f"Walk {route}: relevance {walk.relevance:+.3g}", scores, walk=walk))
    note = f"{len(relevance):,} walks carry relevance."
    if descent.pruned:
        note = (
            f"The budget kept {len(relevance):,} walks, so a strong one may be missing from the "
            "list. The scores still count every walk."
        )
    return replace(findings, steps=steps, notes=(*findings.notes, note), partial=descent.pruned)


GNN_LRP = Explainer(
    name="gnn-lrp",
    title="GNN-LRP",
    family="decomposition",
    summary="Splits the output among the walks along which messages travelled, and lists the "
    "strongest.",
    signed=True,
    options=GNNLRPOptions,
    run=_run,
    own_refusal=refusal,
)
