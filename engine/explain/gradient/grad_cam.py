"""Grad-CAM (Selvaraju et al., 2017; on graphs, Pope et al., 2019)."""

from dataclasses import dataclass

import torch

from engine.errors import UserError
from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.gradient.backward import backward_steps
from engine.explain.layers import Visit, at_nodes, watch
from engine.explain.probe import Probe
from engine.models.layer import Layer
from engine.options import Options, option


@dataclass(frozen=True)
class GradCAMOptions(Options):
    layer: int = option(
        0, "Layer", "0 takes the last for a graph, and otherwise the first.", low=0, high=32
    )


def _run(probe: Probe, options: GradCAMOptions, _report: Report) -> Findings:
    """Σ_k w_k H_ik, where w is the mean gradient over the nodes that the gradient reaches.

    The paper then cuts negative scores off. They are kept here.
    """
    watched = watch(probe)
    index = _choose(probe, watched.visits, options.layer)
    visit = watched.visits[index]
    (gradient,) = watched.gradients([visit.states])
    reached = gradient.any(dim=1)
    weights = gradient.sum(dim=0) / reached.sum().clamp(min=1)
    nodes = at_nodes(probe, visit, (visit.states.detach() @ weights) * reached)
    last = Step(f"{visit.title}'s states, weighted by their mean gradient", Scores(nodes=nodes))
    return Findings([*backward_steps(probe, watched, torch.positive, index + 1), last])


def _choose(probe: Probe, visits: list[Visit], number: int) -> int:
    """A node's gradient at the last layer is on that node alone, so it needs an earlier layer."""
    main = [index for index, visit in enumerate(visits) if visit.role == Layer.role]
    if not main:
        raise UserError("None of this model's layers runs on the graph's own edges. Try occlusion.")
    if number > len(main):
        raise UserError(f"The model has no layer {number}. Choose one from 1 to {len(main)}.")
    if number:
        return main[number - 1]
    return main[-1 if probe.predictor.task.item == "graph" else 0]


GRAD_CAM = Explainer(
    name="grad-cam",
    title="Grad-CAM",
    family="gradient",
    summary="Scores nodes by their hidden states, with each channel weighted by its mean gradient.",
    signed=True,
    options=GradCAMOptions,
    run=_run,
    scored=("nodes",),
)
