"""Charts of a generator's training, its scores, its probabilities and its latent space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.generation.cards import REAL
from engine.figures.generation.walk import Walk
from engine.figures.palette import HUES
from engine.generate.examples import Examples
from engine.generate.mmd import clustering_histograms, degree_histograms
from engine.generate.result import Checkpoint, TrainedGenerator
from engine.generate.scores import Scores
from engine.generate.shapes import Sample

_RANDOM = HUES[1]
_FAINT_TO_ACCENT = [[0, "rgba(95,107,224,0.07)"], [1, ACCENT]]
_CLUSTERING_BARS = 10


def loss_curves(history: Sequence[Checkpoint], steps: int, height: int = 220) -> go.Figure:
    along = [one.step for one in history]
    lines = (
        ("training", [one.train_loss for one in history], QUIET),
        ("validation", [one.validation_loss for one in history], ACCENT),
    )
    figure = go.Figure(
        [
            go.Scatter(x=along, y=losses, name=name, mode="lines", line_color=colour)
            for name, losses, colour in lines
        ]
    )
    figure.update_xaxes(title_text="Step", range=(0, steps))
    return styled(figure, height).update_layout(yaxis_title="Loss", hovermode="x unified")


def score_bars(scores: Scores) -> go.Figure:
    """The floor, the generator and the baseline, for each of the two statistics."""
    rows = (scores.training_set, scores.generated, scores.random_baseline)
    names = ["Training set", "Generated", "Erdős–Rényi"]
    titles = ("Degree MMD", "Clustering MMD")
    figure = make_subplots(1, 2, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04)
    for column, values in enumerate(zip(*map(astuple, rows), strict=True), start=1):
        bars = go.Bar(
            x=values,
            y=names,
            orientation="h",
            marker={"color": [REAL, ACCENT, _RANDOM], "cornerradius": 3},
            text=[f"{value:.3f}" for value in values],
            textposition="outside",
            hoverinfo="skip",
        )
        figure.add_trace(bars, 1, column)
        figure.update_xaxes(range=(0, 1.5 * max(*values, 1e-3)), visible=False, col=column)
    figure.update_yaxes(autorange="reversed").update_annotations(font_size=13)
    return styled(figure, 125).update_layout(showlegend=False, margin_t=22, bargap=0.3)


def distributions(trained: TrainedGenerator, height: int) -> go.Figure:
    """What the MMDs compare, averaged over each set's graphs."""
    sets = (
        ("Held-out graphs", trained.examples.test, REAL),
        ("Generated", [sample.shape for sample in trained.samples], ACCENT),
        ("Erdős–Rényi", trained.baseline, _RANDOM),
    )
    most = max(
        int(np.count_nonzero(one.links, axis=1).max()) for _, set_, _ in sets for one in set_
    )
    figure = make_subplots(2, 1, vertical_spacing=0.13)
    middles = (np.arange(_CLUSTERING_BARS) + 0.5) / _CLUSTERING_BARS
    for name, shapes, colour in sets:
        panels = (
            (np.arange(most + 1), degree_histograms(shapes, most + 1)),
            (middles, clustering_histograms(shapes, _CLUSTERING_BARS)),
        )
        for row, (along, histograms) in enumerate(panels, start=1):
            bars = go.Bar(x=along, y=histograms.mean(axis=0), name=name, legendgroup=name)
            look = {"color": colour, "cornerradius": 2}
            figure.add_trace(bars.update(marker=look, showlegend=row == 1), row, 1)
    figure.update_xaxes(title_text="Degree", dtick=1 + most // 20, row=1)
    figure.update_xaxes(title_text="Clustering coefficient", dtick=0.1, range=(0, 1), row=2)
    figure.update_yaxes(title_text="Share of nodes", tickformat=".0%", hoverformat=".1%")
    return styled(figure, height).update_layout(hovermode="x unified", bargap=0.25)


def chance_matrix(sample: Sample) -> go.Figure:
    """A row for each node, with its chances of an edge to those before it. Dots are the edges."""
    size, pairs = sample.shape.size, sample.shape.pairs + 1
    cells = go.Heatmap(
        z=np.where(np.tri(size, k=-1, dtype=bool), sample.link_chances, np.nan),
        x0=1,
        y0=1,
        zmin=0,
        zmax=1,
        colorscale=_FAINT_TO_ACCENT,
        colorbar={"thickness": 8, "len": 0.7, "title": {"text": "chance", "side": "right"}},
        hovertemplate="%{y} to %{x}: %{z:.3f}<extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
    )
    dots = go.Scatter(
        x=pairs[:, 0],
        y=pairs[:, 1],
        mode="markers",
        marker={"color": _RANDOM, "size": float(np.clip(110 / size, 3, 8))},
        name="edge in the sample",
        showlegend=True,
        hoverinfo="skip",
    )
    axis = {"showgrid": False, "zeroline": False, "constrain": "domain", "dtick": 1 + size // 12}
    figure = styled(go.Figure([cells, dots]), 330)
    figure.update_xaxes(title_text="Earlier node", range=(0.5, size + 0.5), **axis)
    return figure.update_yaxes(title_text="Node", range=(size + 0.5, 0.5), scaleanchor="x", **axis)


def latent_map(walk: Walk, examples: Examples) -> go.Figure:
    """The training graphs and the path, on the two principal axes of the latent vectors."""
    centre = walk.codes.mean(axis=0)
    axes = np.linalg.svd(walk.codes - centre, full_matrices=False).Vh[:2].T
    (across, up), path = ((walk.codes - centre) @ axes).T, (walk.path - centre) @ axes
    graphs = go.Scatter(
        x=across,
        y=up,
        mode="markers",
        name="training graphs",
        marker={
            "color": [shape.size for shape in examples.train],
            "colorscale": [[0, "rgba(18,165,124,0.25)"], [1, REAL]],
            "colorbar": {"thickness": 8, "title": {"text": "nodes", "side": "right"}},
            "size": 8,
        },
        text=[chart_text(one) for one in examples.train_ids],
        hovertemplate="Graph %{text}<extra></extra>",
    )
    line = go.Scatter(
        x=path[:, 0],
        y=path[:, 1],
        mode="lines+markers",
        name="the walk",
        line_color=ACCENT,
        marker={"symbol": "arrow", "angleref": "previous", "size": 10},
        hoverinfo="skip",
    )
    figure = styled(go.Figure([graphs, line]), 190)
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)
