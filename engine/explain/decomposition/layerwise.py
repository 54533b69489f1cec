"""A descent of relevance, told layer by layer."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.explain.declaration import Findings, Scores, Step
from engine.explain.decomposition.relevance import Descent, Handover, Rule
from engine.explain.decomposition.stages import Stage, Unrolled
from engine.explain.layers import flow_back, on_arcs
from engine.explain.probe import Probe
from engine.explain.result import Completeness, Flow


def pass_back(probe: Probe, unrolled: Unrolled, rule_of: Callable[[Stage], Rule]) -> Findings:
    """An edge's score is all that passes along it. A node's is what ends in its features."""
    descent, stages = Descent(probe, unrolled, rule_of), unrolled.stages
    last_of_layer = {stage.layer: stage for stage in reversed(stages)}
    arcs, entries = torch.zeros_like(probe.whole_arcs), torch.zeros_like(probe.whole_entries)
    steps: list[Step] = []
    in_layer: list[Handover] = []
    for stage, handovers in descent:
        in_layer += [one for one in handovers if one.channel.source.layer < stage.layer]
        for handover in (one for one in handovers if one.channel.source is stages[0]):
            entries = entries + _at_entries(probe, handover)
        if stage is not last_of_layer[stage.layer]:
            continue
        flow, who = None, "The output"
        if stage.layer <= unrolled.depth:
            flow, who = _flow(probe, in_layer), f"Layer {stage.layer}"
            arcs = arcs + on_arcs(probe, flow)
        nodes, in_layer = _at_nodes(probe, descent), []
        features = probe.by_feature(entries) if stage.layer == 1 else None
        caption = f"{who} passes relevance back: {nodes.sum():.3g} of {descent.whole:.3g} goes on"
        steps.append(Step(caption, Scores(None, nodes, features, arcs), flow=flow))
    check = Completeness("feature", descent.whole, float(entries.sum()), descent.absorbed)
    share = f" ({check.absorbed / check.change:.0%})" if check.change else ""
    note = (
        f"Of a relevance of {check.change:.3g}, the features get {check.total:.3g}, "
        f"and biases absorb {check.absorbed:.3g}{share}."
    )
    return Findings(steps, (check,), (note,))


def _flow(probe: Probe, handovers: list[Handover]) -> Flow:
    """Heads and channels that share an arc add up."""
    wired = [
        torch.vstack([one.channel.wires.ends, one.channel.wires.edge_rows])[:, one.wires]
        for one in handovers
    ]
    arcs, amounts = torch.cat(wired, dim=1), torch.cat([one.amounts for one in handovers])
    if len(amounts):
        arcs, slots = arcs.unique(dim=1, return_inverse=True)
        amounts = amounts.new_zeros(arcs.shape[1]).index_add(0, slots, amounts)
    return flow_back(probe.node_rows, arcs[:2], arcs[2], amounts)


def _at_nodes(probe: Probe, descent: Descent) -> Tensor:
    totals = probe.intact.new_zeros(len(probe.node_rows), dtype=torch.float64)
    for parcels in (one for several in descent.waiting.values() for one in several):
        totals.index_add_(0, parcels.trails[:, 0], parcels.relevance.sum(dim=1))
    return totals


def _at_entries(probe: Probe, handover: Handover) -> Tensor:
    weights, values = handover.channel.weight[probe.entry_features], probe.entry_values

    def paid(rates: Tensor) -> Tensor:
        by_node = rates.new_zeros(len(probe.node_rows), rates.shape[1])
        return by_node.index_add(0, handover.senders, rates)[probe.entry_nodes]

    plain, sized = paid(handover.plain) * weights, paid(handover.sized) * weights.abs()
    return values * plain.sum(dim=1) + values.abs() * sized.sum(dim=1)
