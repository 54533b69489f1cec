"""Input × gradient (Shrikumar et al., 2016)."""

import torch

from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.gradient.backward import backward_steps
from engine.explain.layers import watch
from engine.explain.probe import Probe
from engine.options import Options


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    """The gradient with respect to a part's scale is its value times its own gradient."""
    watched = watch(probe)
    entries, arcs = watched.gradients([watched.entries, watched.arcs])
    scores = Scores(None, probe.by_node(entries), probe.by_feature(entries), arcs)
    last = Step("The gradient at the input, times the input", scores)
    return Findings([*backward_steps(probe, watched, torch.positive), last])


INPUT_X_GRADIENT = Explainer(
    name="input-x-gradient",
    title="Input × gradient",
    family="gradient",
    summary="Each part times the gradient there: what the output would lose without it, "
    "if the network were linear.",
    signed=True,
    options=Options,
    run=_run,
)
