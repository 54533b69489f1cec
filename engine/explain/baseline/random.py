"""Scores that know nothing."""

import torch

from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.probe import Probe
from engine.options import Options


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    rng = probe.rng()
    edges, nodes, features = (
        torch.tensor(rng.random(len(parts)), device=parts.device)
        for parts in (probe.edge_rows, probe.node_rows, probe.features)
    )
    return Findings([Step("Every score is drawn at random", Scores(edges, nodes, features))])


RANDOM = Explainer(
    name="random",
    title="Random",
    family="baseline",
    summary="A random score for each part within reach: what chance alone gives.",
    signed=False,
    options=Options,
    run=_run,
    seeded=True,
)
