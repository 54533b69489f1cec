"""Scores that know the graph, and nothing of the model."""

import torch

from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.probe import Probe
from engine.options import Options


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    """1 / (1 + hops), and 0 where no path leads to the target."""
    hops = probe.field.hops
    notes: tuple[str, ...] = ()
    if probe.predictor.task.item == "graph":
        graph = probe.field.inputs.graph
        hops = graph.hops_to(graph.arcs_in.counts.argmax()[None], graph.node_count)
        notes = ("A graph has no target node, so distance is from its best-connected one.",)
    nearness = torch.where(hops < 0, 0, 1 / (1 + hops))
    furthest = int(hops.max())
    steps = [
        Step(f"Nodes at a distance of up to {hop}", Scores(nodes=nearness * (hops <= hop)))
        for hop in (*range(min(furthest, MOST_FRAMES)), furthest)
    ]
    return Findings(steps, notes=notes)


DISTANCE = Explainer(
    name="distance",
    title="Distance",
    family="baseline",
    summary="The nearer to the target, the higher. It never looks at the model, yet it often "
    "finds a planted motif.",
    signed=False,
    options=Options,
    run=_run,
    scored=("nodes",),
)
