"""Attention weights, multiplied along the way from the target (after Abnar and Zuidema, 2020)."""

import torch

from engine.errors import UserError
from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.layers import flow_back, on_arcs
from engine.explain.probe import Probe
from engine.options import Options
from engine.tracing.attention import attends
from engine.tracing.recorder import record
from engine.training.predictor import Predictor


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    """Each node passes its share on to its senders, by the mean weight over the heads."""
    calls = [call for call in record(probe.network, probe.field.inputs) if call.layer.has_attention]
    if not calls:
        raise UserError("This model's attention is not on the graph's own edges. Try occlusion.")
    anchors = probe.field.anchors
    shares = probe.intact.new_zeros(calls[-1].graph.node_count)
    shares[anchors] = 1 / len(anchors)
    arcs, steps = torch.zeros_like(probe.whole_arcs), []
    for number, call in reversed(list(enumerate(calls, 1))):
        (exchange,) = call.exchanges
        source, target = exchange.edge_index
        amounts = shares[target] * exchange.coefficients.mean(dim=1)
        shares = torch.zeros_like(shares).index_add(0, source, amounts)
        flow = flow_back(
            call.graph.node_rows, exchange.edge_index, call.edge_rows_of(exchange), amounts
        )
        arcs = arcs + on_arcs(probe, flow)
        scores = Scores(arcs=arcs, nodes=shares[: len(probe.node_rows)])
        steps.append(Step(f"Layer {number} shares the attention out", scores, flow=flow))
    return Findings(steps, notes=("Attention is the same whichever class you ask about.",))


def _refusal(predictor: Predictor) -> str | None:
    if not attends(predictor):
        return f"{predictor.architecture.title} has no attention weights. Train a GAT to see some."
    return predictor.why_no_messages


ATTENTION = Explainer(
    name="attention",
    title="Attention",
    family="baseline",
    summary="The share of the target's attention that passes along each edge. "
    "It ignores what the messages say.",
    signed=False,
    options=Options,
    run=_run,
    scored=("edges", "nodes"),
    own_refusal=_refusal,
)
