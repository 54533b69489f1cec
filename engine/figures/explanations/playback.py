"""A method's real steps, and the deletion curve, as animations."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.explain.checks.evidence import Trial
from engine.explain.result import Frame, Walk
from engine.figures.animation import Animation, Arcs, Pin, Reading, Step
from engine.figures.explanations.names import part_title, say_reading, walk_name
from engine.figures.explanations.scenes import FADED, Picture
from engine.figures.predictions import label_scene
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import shortened
from engine.graphs.arrays import Floats, Ints

_FEATURES_READ_OUT = 5
_MOST_PULSES = 300
_LONGEST_NAME = 22


def forming_scene(picture: Picture) -> Scene:
    """The scores, with the steps by which the method came to them."""
    explanation = picture.explanation
    if explanation.grown is not None:
        return _growing_scene(picture)
    steps = [_step(picture, frame) for frame in explanation.frames]
    last = explanation.frames[-1]
    at_rest = Frame("The explanation", last.edge_scores, last.node_scores, last.feature_scores)
    if len(steps) == 1 and last.flow is None:
        steps = []
    steps.append(_step(picture, replace(at_rest, fit=last.fit)))
    return replace(picture.scene(), animation=Animation(tuple(steps), autoplay=len(steps) > 1))


def curve_scene(picture: Picture, trial: Trial, inserting: bool) -> Scene:
    """The parts leave, or arrive, best first, while the prediction moves."""
    explanation, objective = picture.explanation, picture.objective
    curve = trial.insertion if inserting else trial.deletion
    parts, count = part_title(picture.graph, trial.part).lower(), len(trial.order)
    steps = []
    for index, size in enumerate(trial.sizes.tolist()):
        off = trial.order[size:] if inserting else trial.order[:size]
        if len(off) in (0, count):
            caption = f"With {'none of the' if len(off) else 'all'} {count:,} {parts}"
        else:
            caption = (
                f"{'With only' if inserting else 'Without'} the top {size:,} of {count:,} {parts}"
            )
        nodes, edges = (
            picture.nodes(explanation.node_scores),
            picture.edges(explanation.edge_scores),
        )
        if trial.part == "edges":
            edges = replace(
                edges, opacity=_dimming(explanation.edge_rows, explanation.edge_rows[off])
            )
        elif trial.part == "nodes":
            nodes = replace(
                nodes, opacity=_dimming(explanation.node_rows, explanation.node_rows[off])
            )
        reading = say_reading(objective, curve.explained[index])
        readout = (
            Reading("This ranking", text=reading),
            Reading("Random, median", text=say_reading(objective, curve.random[1, index])),
        )
        steps.append(
            Step(caption, 1.1, nodes, edges, pins=_pins(picture, reading), readout=readout)
        )
    # At rest on its last step a deletion would show nothing, so it ends on the top parts.
    steps.append(steps[trial.sizes.tolist().index(trial.fidelity.top)])
    return replace(picture.scene(), animation=Animation(tuple(steps)))


def _step(picture: Picture, frame: Frame) -> Step:
    if frame.walk is not None:
        return _walk_step(picture, frame, frame.walk)
    explanation = picture.explanation
    nodes, edges = picture.nodes(frame.node_scores), picture.edges(frame.edge_scores)
    step = Step(frame.caption, 0.22, nodes, edges, readout=_readout(picture, frame))
    if frame.node_rows_off is not None:
        opacity = _dimming(explanation.node_rows, frame.node_rows_off)
        step = replace(step, seconds=0.5, nodes=replace(nodes, opacity=opacity))
    if frame.edge_rows_off is not None and edges.rows is not None:
        opacity = _dimming(explanation.edge_rows, frame.edge_rows_off)
        step = replace(step, seconds=0.5, edges=replace(edges, opacity=opacity))
    if frame.prediction is not None:
        step = replace(step, pins=_pins(picture, say_reading(picture.objective, frame.prediction)))
    if (flow := frame.flow) is not None:
        sizes = np.abs(flow.amounts)
        kept = np.argsort(-sizes)[: min(_MOST_PULSES, np.count_nonzero(sizes))]
        pulses = Arcs(
            flow.from_rows[kept],
            flow.to_rows[kept],
            sizes[kept] / (sizes.max(initial=0) or 1),
            flow.edge_rows[kept],
            labels=tuple(f"{amount:+.2g}" for amount in flow.amounts[kept]),
        )
        step = replace(step, seconds=2.2, pulses=pulses if len(kept) else None)
    return step


def _walk_step(picture: Picture, frame: Frame, walk: Walk) -> Step:
    rows = np.array(walk.node_rows)
    route = walk_name(picture.graph, walk)
    return Step(
        frame.caption,
        1.5,
        NodeStyle(np.unique(rows), glow=1.0),
        flow=Arcs(rows[:-1], rows[1:]),
        readout=(Reading("Walk", text=route), Reading("Relevance", text=f"{walk.relevance:+.3g}")),
    )


def _growing_scene(picture: Picture) -> Scene:
    explanation = picture.explanation
    assert explanation.grown is not None
    steps = tuple(
        Step(
            frame.caption,
            0.9,
            NodeStyle(np.arange(frame.grown.node_count)),
            EdgeStyle(np.arange(frame.grown.edge_count)),
            readout=_readout(picture, frame),
        )
        for frame in explanation.frames
        if frame.grown is not None
    )
    scene = label_scene(explanation.grown)
    return replace(scene, caption=picture.headline, animation=Animation(steps, backdrop=0))


def _readout(picture: Picture, frame: Frame) -> tuple[Reading, ...]:
    explanation, lines = picture.explanation, []
    if frame.prediction is not None and not (explanation.scored and len(picture.anchors)):
        said = say_reading(picture.objective, frame.prediction)
        lines.append((explanation.class_name, said))
    if (fit := frame.fit) is not None:
        lines.append((fit.measure, f"{fit.quality:.2f}"))
    if len(frame.feature_scores):
        for position in np.argsort(-np.abs(explanation.feature_scores))[:_FEATURES_READ_OUT]:
            name, score = explanation.feature_names[position], frame.feature_scores[position]
            lines.append((name, f"{score:{'+' * explanation.signed}.3g}"))
    return tuple(Reading(shortened(name, _LONGEST_NAME), text=text) for name, text in lines)


def _pins(picture: Picture, text: str) -> tuple[Pin, ...]:
    return tuple(Pin(row, text) for row in picture.anchors[:1].tolist())


def _dimming(rows: Ints, off: Ints) -> Floats:
    return np.where(np.isin(rows, off), FADED, 1.0)
