"""XGNN (Yuan et al., 2020): grows the graph that the model finds most typical of a class.

The moves and the aim are the paper's. It trains a policy by reinforcement to choose the moves;
here a beam search asks the model about them directly.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import torch
from torch import Tensor

from engine.errors import UserError
from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.generation.palette import MoleculePalette, Palette, Sketch
from engine.explain.probe import Probe
from engine.graphs.derived import Identity
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from engine.options import Options, option
from engine.training.inputs import Inputs
from engine.training.links import LinkNetwork
from engine.training.predictor import Predictor


@dataclass(frozen=True)
class XGNNOptions(Options):
    nodes: int = option(8, "Nodes", "The most that the graph may have.", low=2, high=30)
    edges: int = option(10, "Edges", "The most that it may have.", low=2, high=60)
    beam: int = option(4, "Beam", "Graphs kept after each step.", low=1, high=50, rare=True)
    budget: int = option(200, "Budget", "Moves tried at each step.", low=1, high=2000)


def _run(probe: Probe, options: XGNNOptions, report: Report) -> Findings:
    predictor, rng = probe.predictor, np.random.default_rng(probe.question.seed)
    palette = (MoleculePalette if predictor.graph.molecular else Palette)(predictor, rng)
    is_link = isinstance(probe.network, LinkNetwork)
    starts = sketches = _starts(probe, palette)
    if not starts:
        raise UserError("No atom here has a usual valence, so no molecule can be grown.")
    best: tuple[float, Sketch] | None = None
    while sketches:
        sketches = [sketches[row] for row in rng.permutation(len(sketches))[: options.budget]]
        worth = probe.quantity_of(_outputs(probe, palette, sketches))
        order = worth.argsort(descending=True, stable=True).tolist()
        leader = sketches[order[0]]
        if best is None or not best[1].edges or worth[order[0]] > best[0]:
            best = float(worth[order[0]]), leader
        report(min(1, len(leader.edges) / options.edges))
        if len(leader.edges) >= options.edges:
            break
        # Graphs of equal worth are mostly the same graph, and would crowd the beam.
        distinct = {round(float(worth[row]), 4): sketches[row] for row in order}
        sketches = [
            move
            for sketch in list(distinct.values())[: options.beam]
            for move in palette.moves(sketch, options.nodes)
            if not (is_link and {*move.edges[-1][:2]} == {0, 1})
        ]
    assert best is not None
    notes = (*_about_target(probe), palette.note, "The graph may be unlike any in the data.")
    return Findings(_steps(probe, palette, best[1], starts[0]), notes=notes)


def _starts(probe: Probe, palette: Palette) -> list[Sketch]:
    if probe.predictor.task.item != "edge":
        return [Sketch((kind,)) for kind in palette.node_kinds]
    pairs = list(product(palette.node_kinds, repeat=2))
    if isinstance(probe.network, LinkNetwork):
        return [Sketch(pair) for pair in pairs]
    joined = (Sketch(pair, ((0, 1, row),)) for pair, row in product(pairs, palette.edge_kinds))
    return [sketch for sketch in joined if palette.allows(sketch)]


@torch.no_grad()
def _outputs(probe: Probe, palette: Palette, sketches: list[Sketch]) -> Tensor:
    """For each sketch: of the whole, of its first node, of its first two, or of its first edge."""
    predictor, network, item = probe.predictor, probe.network, probe.predictor.task.item
    inputs = Inputs.encode(palette.collection(sketches), predictor.run.encoding, predictor.device)
    outputs = network(inputs.features, inputs.graph)
    if item == "graph":
        return outputs
    by_edge = item == "edge" and not isinstance(network, LinkNetwork)
    sizes = [len(sketch.edges if by_edge else sketch.nodes) for sketch in sketches]
    firsts = torch.tensor(np.cumsum(sizes) - sizes, device=predictor.device)
    if isinstance(network, LinkNetwork):
        return network.outputs(outputs, torch.stack([firsts, firsts + 1]))
    return outputs[firsts]


def _steps(probe: Probe, palette: Palette, final: Sketch, start: Sketch) -> list[Step]:
    stages = []
    for count in range(len(start.edges), len(final.edges) + 1):
        edges = final.edges[:count]
        size = max([len(start.nodes), *(max(edge[:2]) + 1 for edge in edges)])
        stages.append(Sketch(final.nodes[:size], edges))
    graphs = [replace(palette.collection([one]), members=None, positions=None) for one in stages]
    places = with_positions(graphs[-1]).positions
    steps: list[Step] = []
    assert places is not None
    for graph, outputs in zip(graphs, _outputs(probe, palette, stages), strict=True):
        prediction, words = probe.prediction(outputs), "The start"
        if steps:
            source, target = (_name(graph, end) for end in graph.edges[:, -1])
            words = f"Edge {graph.edge_count} joins {source} to {target}"
        grown = replace(graph, positions=places[: graph.node_count])
        steps.append(
            Step(f"{words}: {probe.describe(prediction)}", Scores(), prediction, grown=grown)
        )
    return steps


def _name(graph: Graph, node: int) -> str:
    if graph.molecular:
        return f"{graph.display_names[node]}{node}"
    return f"node {node}" + (f" (like {graph.node_names[node]})" if graph.node_names else "")


def _about_target(probe: Probe) -> tuple[str, ...]:
    return {
        "node": ("The prediction is for the first node.",),
        "edge": ("The prediction is for the first two nodes.",),
        "graph": (),
    }[probe.predictor.task.item]


def _refusal(predictor: Predictor) -> str | None:
    if isinstance(predictor.run.encoding.derived, Identity):
        return (
            "This model learned a marker for each node of its own graph, so it knows nothing of a "
            "new one. Train with derived features: degree."
        )
    if "inner graphs" in predictor.architecture.uses:
        return "XGNN cannot grow nodes that hold graphs of their own. Try occlusion."
    if predictor.graph.edge_count == 0:
        return "The data has no edges, so there is nothing to grow a graph from."
    return None


XGNN = Explainer(
    name="xgnn",
    title="XGNN",
    family="generation",
    summary="Grows, edge by edge, the graph that the model finds most typical of a class, or for "
    "which it predicts the highest value. It explains no single prediction.",
    signed=False,
    options=XGNNOptions,
    run=_run,
    scored=(),
    seeded=True,
    own_refusal=_refusal,
)
