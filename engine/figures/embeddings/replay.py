"""A layer's map through training, played on the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.figures.animation import Animation, Step
from engine.figures.clouds import aligned, fitted_to
from engine.figures.embeddings.projection import (
    Method,
    Report,
    principal_components,
    suits_tsne,
    tsne,
)
from engine.figures.excerpt import too_large
from engine.figures.palette import Colouring
from engine.figures.predictions import Predictions, prediction_scene
from engine.figures.scene import Scene
from engine.figures.snapshots import epoch_caption, through_training
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.tracing.states import layer_states
from engine.training.predictor import Predictor
from engine.training.run import Run

_FAINT_EDGES_FROM = 300


@dataclass(frozen=True, eq=False)
class Frame:
    caption: str
    points: Floats
    fill: Colouring | None = None
    """With a row for each node of the graph."""


def training_job(
    run: Run, graph: Graph, rows: Ints, title: str, method: Method, dimensions: int, report: Report
) -> list[Frame]:
    """Works back from the kept weights, aligning each frame with the one after it."""
    stages = list(through_training(Predictor(run, graph)).items())
    frames: list[Frame] = []
    later = None
    for done, (epoch, predictor) in enumerate(reversed(stages)):

        def report_share(share: float, done: int = done) -> None:
            report((done + share) / len(stages))

        report_share(0)
        states = {one.title: one.values for one in layer_states(predictor, rows)}.get(title)
        if states is None:
            continue  # Pooling had dropped all of these nodes.
        if method == "t-SNE" and suits_tsne(states):
            points = tsne(states, dimensions, report_share, later)
        else:
            points = principal_components(states, dimensions)[0]
        points = points - np.nanmean(points, axis=0)
        later = points if later is None else aligned(points, later)
        caption = epoch_caption(epoch, is_kept=done == 0)
        low, high = np.nanmin(later, axis=0), np.nanmax(later, axis=0)
        framed = (later - (low + high) / 2) / ((high - low).max() or 1)
        frames.append(Frame(caption, framed, predicted_fill(predictor)))
    return frames[::-1]


def gliding(scene: Scene, rows: Ints, frames: Sequence[Frame], seconds: float) -> Scene:
    """The nodes leave their layout, and go through the frames with their edges in tow."""
    graph = scene.graph
    places = fitted_to(graph, np.stack([frame.points for frame in frames]), rows)
    edges = EdgeStyle(opacity=0.08 if graph.edge_count > _FAINT_EDGES_FROM else 0.35)
    steps = []
    for frame, frame_places in zip(frames, places, strict=True):
        everywhere = np.full((graph.node_count, 2), np.nan)
        everywhere[rows] = frame_places
        absent = np.isnan(everywhere[:, 0])
        opacity = np.where(absent, 0.1, 1) if absent.any() else None
        nodes = NodeStyle(fill=frame.fill, size=0.75, opacity=opacity, places=everywhere)
        steps.append(Step(frame.caption, seconds, nodes, edges))
    return replace(scene, animation=Animation(tuple(steps), backdrop=1))


def predicted_fill(predictor: Predictor) -> Colouring | None:
    run = predictor.run
    if run.settings.task != "node" or too_large(predictor.graph):
        return None
    predictions = Predictions("node", run.objective, predictor.predict_all())
    return prediction_scene(predictor.graph, predictions).nodes.fill
