"""Over-smoothing: how alike joined nodes grow with depth, as a number and as a picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from plotly import graph_objects as go
from scipy import sparse
from sklearn.preprocessing import normalize

from engine.errors import UserError
from engine.figures.charts import ACCENT, styled
from engine.figures.clouds import aligned
from engine.figures.embeddings.layers import last_hidden
from engine.figures.embeddings.projection import Report, principal_components
from engine.figures.embeddings.replay import Frame, predicted_fill
from engine.figures.palette import Colouring
from engine.graphs.arrays import Floats, Ints
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.spectral.laplacian import adjacency_of, laplacian_of
from engine.tracing.states import layer_states
from engine.training.predictor import Predictor
from engine.training.progress import TrainingProgress
from engine.training.run import Run
from engine.training.train import train

ROUNDS = (0, 1, 2, 4, 8, 16, 32, 64, 128)
DEPTHS = (2, 4, 8, 16)
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Depth:
    label: str
    energy: float
    frame: Frame
    remark: str = ""


def dirichlet_energy(states: Floats, adjacency: sparse.csr_array) -> float:
    """The weighted mean over edges of ‖h_i − h_j‖² / 2, with each state at unit length.

    States that merely shrink or grow leave it alone. Dropped nodes' edges do not count.
    """
    known = np.isfinite(states).all(axis=1)
    units, among = normalize(states[known].astype(np.float64)), abs(adjacency[known][:, known])
    total = among.sum() - among.trace()
    return float(max((units * (laplacian_of(among, "plain") @ units)).sum(), 0) / (total or 1))


def own_layers_job(run: Run, graph: Graph, rows: Ints, report: Report) -> list[Depth]:
    report(0.1)
    story = _Story(graph, rows)
    layers = layer_states(Predictor(run, graph), rows)
    for done, states in enumerate(layers):
        report(done / len(layers))
        story.add(states.title, states.title, states.values)
    return story.depths


def averaging_job(run: Run, graph: Graph, rows: Ints, report: Report) -> list[Depth]:
    """GCN's propagation alone, on the first states that the model has."""
    story = _Story(graph, rows)
    identity = sparse.eye_array(len(rows))
    spread = identity - laplacian_of(sparse.csr_array(story.adjacency + identity))
    states = layer_states(Predictor(run, graph), rows)[0].values
    for done in range(ROUNDS[-1] + 1):
        if done in ROUNDS:
            report(done / ROUNDS[-1])
            story.add(str(done), f"{counted(done, 'round')} of averaging", states)
        states = spread @ states
    return story.depths


def deeper_job(run: Run, graph: Graph, rows: Ints, report: Report) -> list[Depth]:
    """The same settings trained at each depth, on the run's own graph."""
    if "depth" not in run.settings.options:
        raise UserError("This model’s depth cannot be changed. Train a GCN to see it deepen.")
    story = _Story(graph, rows)
    for index, depth in enumerate(DEPTHS):

        def report_epoch(progress: TrainingProgress, index: int = index) -> None:
            done = sum(DEPTHS[:index]) + DEPTHS[index] * progress.share
            report(done / sum(DEPTHS))

        settings = replace(run.settings, options=run.settings.options | {"depth": depth})
        try:
            deeper = train(run.graph, settings, "auto", report_epoch)
        except UserError as error:
            if not story.depths:
                raise
            story.end_with(f"{depth} layers failed. {error}")
            break
        predictor = Predictor(deeper, graph)
        layers = layer_states(predictor, rows)
        scores = [f"validation {name} {one:.3g}" for name, one in deeper.validation.items()]
        caption = " · ".join([f"{depth} layers", *scores[:1]])
        story.add(
            str(depth), caption, layers[last_hidden(layers)].values, predicted_fill(predictor)
        )
    return story.depths


def energy_chart(depths: Sequence[Depth], axis: str) -> go.Figure:
    line = go.Scatter(
        x=[depth.label for depth in depths],
        y=[max(depth.energy, _ROUNDING) for depth in depths],
        customdata=[depth.frame.caption for depth in depths],
        text=[depth.frame.caption.partition(" · validation ")[2] for depth in depths],
        textposition="top center",
        cliponaxis=False,
        mode="lines+markers+text",
        line_color=ACCENT,
        hovertemplate="%{customdata}: energy %{y:.3g}<extra></extra>",
    )
    figure = go.Figure(line).update_xaxes(title_text=axis, type="category")
    figure.update_yaxes(
        title_text="Dirichlet energy", type="log", exponentformat="power", minorloglabels="none"
    )
    return styled(figure, 290).update_layout(margin={"t": 20, "r": 20})


class _Story:
    """Pictures of unit-length states on one scale, so that a collapse looks like one."""

    def __init__(self, graph: Graph, rows: Ints) -> None:
        self.adjacency = adjacency_of(graph)[rows][:, rows]
        self.depths: list[Depth] = []
        if self.adjacency.nnz == np.count_nonzero(self.adjacency.diagonal()):
            raise UserError("With no edge between two nodes, nothing can smooth. Draw some.")

    def end_with(self, remark: str) -> None:
        self.depths[-1] = replace(self.depths[-1], remark=remark)

    def add(self, label: str, caption: str, states: Floats, fill: Colouring | None = None) -> None:
        lengths = np.linalg.norm(states, axis=1, keepdims=True)
        points = principal_components(states / np.where(lengths == 0, 1, lengths), 2)[0]
        if self.depths:
            points = aligned(points, self.depths[-1].frame.points)
        energy = dirichlet_energy(states, self.adjacency)
        self.depths.append(Depth(label, energy, Frame(caption, points, fill)))
