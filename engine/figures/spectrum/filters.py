"""Filters as curves over the spectrum, and as footprints round a node."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from plotly import graph_objects as go

from engine.figures.animation import Animation, Pin, Step
from engine.figures.charts import ACCENT, QUIET, styled
from engine.figures.excerpt import nearest_first, too_large
from engine.figures.heatmaps import tick
from engine.figures.palette import HUES, BySign, class_colours
from engine.figures.scene import Scene
from engine.figures.spectrum.piece import FAINT_EDGES, Piece, View, growing_counts
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import written
from engine.figures.vicinity import OPENING_NODES
from engine.graphs.arrays import Floats
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.models.declaration import ARCHITECTURES
from engine.spectral.approximation import approximate
from engine.spectral.filters import Design, apply_stages
from engine.spectral.spectrum import Spectrum, lowest_spectrum
from engine.tracing.filters import LearnedFilter, learned_filter
from engine.training.predictor import Predictor
from engine.training.run import Run

_MOST_IN_FOCUS = 150
_HIGHEST_RANK = 40
_NEGLIGIBLE = 1e-9
_ALL_FREQUENCIES_UP_TO_NODES = 600


@dataclass(frozen=True, eq=False)
class Learned:
    filter: LearnedFilter
    eigenvalues: Floats
    """Of the matrix that the layer filters: all of them, or for a large graph, none."""
    features: tuple[str, ...]
    """The names of the layer's inputs, where they have any."""


def design_view(whole: Piece, row: int, design: Design, spectrum: Spectrum) -> View:
    graph, frequencies = whole.graph, np.linspace(0, 2, 201)
    impulse = np.eye(1, graph.node_count, row)[0]
    footprints = apply_stages(design, whole.laplacian, impulse)
    chart = go.Figure()
    if design.aim is not None:
        dotted = {"color": QUIET, "dash": "dot"}
        chart.add_scatter(x=frequencies, y=design.aim(frequencies), line=dotted, name="aim")
    chart.add_scatter(x=frequencies, y=design.response(frequencies), line_color=ACCENT, name="g(λ)")
    chart.add_scatter(
        x=spectrum.values,
        y=design.response(spectrum.values),
        mode="markers",
        marker={"color": HUES[1], "size": 6},
        name="eigenvalues"
        if spectrum.is_complete
        else f"{len(spectrum.values)} lowest eigenvalues",
    )
    return View(
        _footprint_scene(graph, row, dict(zip(design.stages, footprints, strict=True))),
        _over_frequencies(chart, 260),
        f"The graph shows g(L) applied to a 1 at node {node_name(graph, row)}, with L normalised.",
    )


def learned_job(
    run: Run, graph: Graph, layer: int, row: int, report: Callable[[float], None]
) -> Learned:
    report(0.1)
    predictor = Predictor(run, graph)
    found = learned_filter(predictor, layer, row)
    features = predictor.run.encoding.feature_names if layer == 0 else ()
    size = found.adjacency.shape[0]
    if size > _ALL_FREQUENCIES_UP_TO_NODES:
        return Learned(found, np.empty(0), features)
    return Learned(found, lowest_spectrum(found.adjacency, size).values, features)


def learned_view(graph: Graph, run: Run, layer: int, row: int, learned: Learned) -> View:
    found, features, chart = learned.filter, learned.features, go.Figure()
    paths = [
        (features[source] if features else f"in {source}", f" → out {target}")
        for source, target in found.channels.tolist()
    ]
    for path, gains, colour in zip(paths, found.gains, class_colours(len(paths)), strict=True):
        line = {"color": colour, "width": 3.5 if path == paths[0] else 1.4}
        chart.add_scatter(x=found.frequencies, y=gains, line=line, name=tick(path[0]) + path[1])
    chart.add_scatter(
        x=learned.eigenvalues,
        y=np.zeros_like(learned.eigenvalues),
        mode="markers",
        marker={"symbol": "line-ns-open", "color": QUIET, "size": 12},
        name="eigenvalues",
    )
    note = (
        f"Each path from an input to an output channel is a filter; these are the strongest. The "
        f"graph shows the bold one’s response to a 1 at node {node_name(graph, row)}. {found.note}"
    )
    if graph.directed and "direction" in ARCHITECTURES[run.settings.model].uses:
        note += " The layer follows directed edges, so the curves hold only roughly."
    caption = f"Layer {layer + 1}, the path “{''.join(paths[0])}”"
    scene = _footprint_scene(graph, row, {caption: found.footprint})
    return View(scene, _over_frequencies(chart, 340), note)


def lanczos_view(whole: Piece, row: int, power: int) -> View:
    graph = whole.graph
    found = approximate(whole.laplacian, row, power, _HIGHEST_RANK)
    exact_rank = min(len(found.diffused), power + 1)
    stages = {
        f"Rank {rank}: error {found.diffusion_errors[rank - 1]:.1%}": found.diffused[rank - 1]
        for rank in growing_counts(exact_rank)
    }
    chart, dotted = go.Figure(), {"mode": "lines+markers", "marker": {"size": 4}}
    for name, errors, colour in (
        (f"diffusion, {power} steps", found.diffusion_errors, ACCENT),
        ("the whole of S", found.matrix_errors, HUES[1]),
    ):
        chart.add_scatter(x0=1, y=errors, name=name, line_color=colour, **dotted)
    chart.layout.xaxis = {"title": "Rank", "tickformat": "d"}
    chart.layout.yaxis = {"title": "Relative error", "tickformat": ".0%", "rangemode": "tozero"}
    note = (
        f"The Lanczos iteration from node {node_name(graph, row)} approximates S = I − L. "
        f"Diffusion from there is exact by rank {exact_rank}, often long before S as a whole is."
    )
    scene = _footprint_scene(graph, row, stages | {f"Exact, after {power} steps": found.exact})
    return View(scene, styled(chart, 340), note)


def _footprint_scene(graph: Graph, row: int, stages: Mapping[str, Floats]) -> Scene:
    """The scale suits the other nodes, which the centre's own value would often outshine."""
    last = list(stages.values())[-1]
    touched = np.union1d(np.flatnonzero(np.abs(last) > _NEGLIGIBLE), [row])
    others = touched[touched != row]
    if too_large(graph):
        others = np.intersect1d(others, nearest_first(graph, row, OPENING_NODES))
    sizes = np.abs(last[others] if len(others) else last)
    is_wide = len(touched) > _MOST_IN_FOCUS
    # Most of a wide footprint is faint, and would not show beside its peak.
    limit = float(np.quantile(sizes, 0.95 if is_wide else 1)) or 1.0
    steps = []
    for caption, values in stages.items():
        reached = np.abs(values) > _NEGLIGIBLE
        reached[row] = True
        nodes = NodeStyle(np.flatnonzero(reached), BySign("Response", values[reached], limit))
        among = np.flatnonzero(reached[graph.edges].all(axis=0))
        edges = EdgeStyle(among, opacity=FAINT_EDGES if is_wide else None)
        pin = Pin(row, written(values[row], ".2g"))
        steps.append(Step(caption, 0.8, nodes, edges, pins=(pin,)))
    has_focus = graph.node_count > _MOST_IN_FOCUS and not (is_wide or graph.molecular)
    return Scene(
        graph,
        NodeStyle(fill=BySign("Response", np.zeros(graph.node_count), limit)),
        focus=touched if has_focus else None,
        animation=Animation(tuple(steps), backdrop=0.3, autoplay=False),
    )


def _over_frequencies(chart: go.Figure, height: int) -> go.Figure:
    chart.layout.xaxis = {"title": "Frequency λ", "range": [-0.03, 2.03]}
    chart.layout.yaxis = {"title": "Gain", "zerolinecolor": QUIET}
    for trace in chart.data:
        trace.hovertemplate = "λ = %{x:.3g}: %{y:.3g}"
    return styled(chart, height)
