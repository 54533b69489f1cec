"""One backward pass, told layer by layer."""

from collections.abc import Callable

import torch
from torch import Tensor

from engine.explain.declaration import Scores, Step
from engine.explain.layers import Watched, at_nodes, flow_back, on_arcs
from engine.explain.probe import Probe


def backward_steps(
    probe: Probe, watched: Watched, read: Callable[[Tensor], Tensor], down_to: int = 0
) -> list[Step]:
    """Gradient × state at each layer's nodes, and gradient × message on the arcs passed so far."""
    visits = watched.visits[down_to:]
    if not visits:
        return []
    of_states = watched.gradients([visit.states for visit in visits])
    of_scales = watched.gradients([visit.scale for visit in visits])
    arcs, steps = torch.zeros_like(probe.whole_arcs), []
    for visit, of_state, of_scale in zip(
        visits[::-1], of_states[::-1], of_scales[::-1], strict=True
    ):
        graph = visit.graph
        flow = flow_back(graph.node_rows, graph.edge_index, graph.edge_rows, of_scale)
        arcs = arcs + on_arcs(probe, flow)
        nodes = at_nodes(probe, visit, (of_state * visit.states.detach()).sum(dim=1))
        scores = Scores(arcs=read(arcs), nodes=read(nodes))
        steps.append(Step(f"{visit.title} hands the gradient back", scores, flow=flow))
    return steps
