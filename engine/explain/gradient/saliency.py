"""Saliency (Simonyan, Vedaldi and Zisserman, 2014)."""

import torch

from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.gradient.backward import backward_steps
from engine.explain.layers import watch
from engine.explain.probe import Probe
from engine.options import Options


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    """|∂f/∂x| for each non-zero feature value, and |∂f/∂m| for each arc's scale."""
    watched = watch(probe)
    of_scales, arcs = watched.gradients([watched.entries, watched.arcs])
    entries = (of_scales / probe.entry_values).abs()
    scores = Scores(None, probe.by_node(entries), probe.by_feature(entries), arcs.abs())
    last = Step("The size of the gradient at the input", scores)
    return Findings([*backward_steps(probe, watched, torch.abs), last])


SALIENCY = Explainer(
    name="saliency",
    title="Saliency",
    family="gradient",
    summary="The size of the gradient: how sharply the output reacts to each part. "
    "For its direction, use input × gradient.",
    signed=False,
    options=Options,
    run=_run,
)
