"""Eigenvectors on the graph: as colours, as coordinates, and as cuts."""

from dataclasses import replace

import numpy as np
from plotly import graph_objects as go
from scipy import optimize, stats
from sklearn.metrics import normalized_mutual_info_score

from engine.errors import UserError
from engine.figures.animation import Animation, Step
from engine.figures.charts import ACCENT, QUIET, chart_text, styled
from engine.figures.clouds import cloud, coded_colours, fitted_to, wires, with_elements
from engine.figures.palette import HUES, ByClass, BySign
from engine.figures.spectrum.piece import Piece, View, subscript
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.naming import node_name
from engine.spectral.cuts import fiedler_sides, measure_cut, spectral_clusters
from engine.spectral.eigenpairs import TIE
from engine.spectral.spectrum import Spectrum

_MOST_POINTS = 5000
_MOST_BOLD_EDGES = 100
_CROWDED_FROM_NODES = 150
"""In a larger graph, a few outlying nodes tend to hold most of each low vector."""


def eigenvector_view(piece: Piece, spectrum: Spectrum, index: int) -> View:
    vector, number = spectrum.columns(index, index + 1)[:, 0], subscript(index + 1)
    value, spread = spectrum.values[index], piece.spread(vector)
    source, target = spread[piece.graph.edges]
    flips = int((source * target < -(TIE**2)).sum())
    verdict = (
        f"λ{number} = {value:.4g}. Its vector changes sign across {flips:,} of "
        f"{np.isfinite(source).sum():,} edges."
    )
    note = "Click an eigenvalue. Low ones vary slowly over the graph, and high ones alternate."
    if (repeats := spectrum.repeats(index)) > 1:
        bound = "" if spectrum.is_complete or value < spectrum.values[-1] - TIE else "at least "
        note += f" This value comes {bound}{repeats} times, so any mix of its vectors is one too."
    if value == 0:
        note += " Each component has one eigenvalue of 0."
    limit = None
    if len(vector) > _CROWDED_FROM_NODES:
        limit = float(np.quantile(np.abs(vector[vector != 0]), 0.9))
        note += " The largest tenth of the entries lie beyond the colour scale."
    scene = piece.scene(BySign(f"u{number}", spread, limit), f"Eigenvector {index + 1}")
    return View(scene, eigenvalue_chart(spectrum.values, np.array([index])), note, verdict)


def eigenvalue_chart(values: Floats, marked: Ints) -> go.Figure:
    is_marked = np.isin(np.arange(len(values)), marked)
    size = 8 if len(values) <= 60 else 5
    points = go.Scatter(
        x=np.arange(1, len(values) + 1),
        y=values,
        mode="markers",
        marker={
            "opacity": 1,
            "line_width": 0,
            "color": np.where(is_marked, HUES[1], ACCENT),
            "size": size + 5 * is_marked,
        },
        unselected={"marker": {"opacity": 0.8}},
        hovertemplate="λ<sub>%{x}</sub> = %{y:.4g}<extra></extra>",
    )
    figure = go.Figure(points).update_xaxes(title_text="k", tickformat="d")
    figure.update_xaxes(dtick=1 if len(values) <= 12 else None, fixedrange=True)
    figure.update_yaxes(title_text="Eigenvalue", fixedrange=True)
    return styled(figure, 300).update_layout(hovermode="x", hoverdistance=-1)


def layout_view(piece: Piece, spectrum: Spectrum) -> View:
    _require_nodes(piece, 3)
    graph, points = piece.graph, spectrum.columns(1, 4)
    nodes, edges = NodeStyle(piece.rows), EdgeStyle(_edges_in(piece))
    moved = replace(nodes, size=0.75, places=fitted_to(graph, points[:, :2], piece.rows))
    steps = [
        Step("The layout as drawn", 1.0, nodes, edges),
        Step("Spectral layout: u₂ across and u₃ up", 3.0, moved, edges),
    ]
    if len(piece.rows) > _CROWDED_FROM_NODES:
        ranks = fitted_to(graph, stats.rankdata(points[:, :2].round(9), axis=0), piece.rows)
        caption = "The same order along each axis, evenly spaced"
        steps.append(Step(caption, 3.0, replace(nodes, places=ranks), replace(edges, opacity=0.2)))
    scene = replace(with_elements(piece.scene()), animation=Animation(tuple(steps), backdrop=0.1))
    note = "As coordinates, the lowest vectors keep joined nodes close. Drag to turn the 3-D view."
    if spectrum.components > 1:
        note += " The first vectors only tell components apart: try the largest by itself."
    if len(piece.rows) > _MOST_POINTS:
        return View(scene, None, f"The 3-D view takes up to {_MOST_POINTS:,} nodes.")
    ends = np.searchsorted(piece.rows, graph.edges[:, _edges_in(piece)])
    chart = cloud(scene, piece.rows, points, ("u₂", "u₃", "u₄")).add_trace(wires(points, ends))
    return View(scene, chart, note)


def fiedler_view(piece: Piece, spectrum: Spectrum) -> View:
    _require_nodes(piece, 2)
    sides, vector = fiedler_sides(spectrum), spectrum.columns(1, 2)[:, 0]
    numbers = _like_classes(piece, sides)
    sides, names = numbers[sides], tuple(("u₂ ≤ 0", "u₂ > 0")[side] for side in numbers.argsort())
    order = np.argsort(vector)[:: -(-len(vector) // _MOST_POINTS)]
    points = go.Scatter(
        y=vector[order],
        mode="markers",
        marker=coded_colours(sides[order], 2) | {"size": 7},
        text=np.array([chart_text(node_name(piece.graph, row)) for row in piece.rows[order]]),
        hovertemplate="%{text}: %{y:.3g}<extra></extra>",
    )
    chart = go.Figure(points).update_yaxes(title_text="u₂", zerolinecolor=QUIET)
    chart.update_xaxes(title_text="Nodes, in order of u₂", showticklabels=False)
    note = (
        f"The second eigenvector, Fiedler’s, splits the nodes by its sign. "
        f"λ₂ = {spectrum.values[1]:.3g}: the nearer to 0, the cleaner a cut can be."
    )
    if spectrum.values[1] == 0:
        note += " This graph is in parts already: try the largest by itself."
    elif spectrum.repeats(1) > 1:
        note += " It is repeated, so this cut is one of several."
    return _cut_view(piece, ByClass("Side", sides, names), styled(chart, 270), note)


def clusters_view(piece: Piece, spectrum: Spectrum, count: int) -> View:
    _require_nodes(piece, 2)
    count = min(count, len(spectrum.values))
    clusters = spectral_clusters(spectrum, count)
    clusters = _like_classes(piece, clusters)[clusters]
    names = tuple(str(one + 1) for one in range(clusters.max() + 1))
    chart = eigenvalue_chart(spectrum.values[: max(20, 2 * count)], np.arange(count))
    note = (
        f"k-means on the first {count} eigenvectors. A gap after the marked eigenvalues suggests "
        "that their number suits the graph."
    )
    return _cut_view(
        piece, ByClass("Cluster", clusters, names), chart.update_layout(height=230), note
    )


def _like_classes(piece: Piece, groups: Ints) -> Ints:
    """A new number for each group, so that it takes the colour of the class most like it."""
    count, classes = int(groups.max()) + 1, piece.classes
    overlaps = np.zeros((count, count))
    if classes is not None:
        counted = classes.known & (classes.codes < count)
        np.add.at(overlaps, (groups[counted], classes.codes[counted]), 1)
    return optimize.linear_sum_assignment(overlaps, maximize=True)[1]


def _cut_view(piece: Piece, groups: ByClass, chart: go.Figure, note: str) -> View:
    graph, classes = piece.graph, piece.classes
    codes = np.nan_to_num(piece.spread(groups.codes), nan=-1).astype(np.int64)
    crossing = np.flatnonzero(codes[graph.edges[0]] != codes[graph.edges[1]])
    verdict = (
        f"It cuts {len(crossing):,} of {len(_edges_in(piece)):,} edges, with a conductance of "
        f"{measure_cut(piece.adjacency, groups.codes).conductance:.2g}."
    )
    scene = piece.scene(replace(groups, codes=codes, missing="left out"), "Cut edges are lit")
    width = 2.4 if len(crossing) <= _MOST_BOLD_EDGES else 1.0
    scene = replace(scene, edges=EdgeStyle(crossing, width=width, glow=1.0))
    if classes and len(set(classes.codes[classes.known])) > 1:
        known = classes.known
        agreement = normalized_mutual_info_score(classes.codes[known], groups.codes[known])
        verdict += f" Agreement with the label (NMI): {agreement:.2f}."
        if piece.suits_rings:
            scene = replace(scene, nodes=replace(scene.nodes, ring=piece.scene().nodes.fill))
    return View(scene, chart, note, verdict)


def _edges_in(piece: Piece) -> Ints:
    return np.flatnonzero(np.isin(piece.graph.edges, piece.rows).all(axis=0))


def _require_nodes(piece: Piece, count: int) -> None:
    if len(piece.rows) < count:
        raise UserError(f"This view needs at least {count} nodes. Draw more on the Graph page.")
