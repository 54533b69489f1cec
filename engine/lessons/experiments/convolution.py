"""A 3×3 convolution, carried out along the edges of a pixel graph."""

from dataclasses import replace

import numpy as np
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from engine.errors import UserError
from engine.figures.animation import Animation, Arcs, Pin, Step
from engine.figures.charts import styled
from engine.figures.heatmaps import heatmap
from engine.figures.palette import ByAmount, BySign
from engine.figures.scene import Scene
from engine.figures.spectrum.piece import View
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.graphs.table import Numbers

_SOBEL = np.array([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]])
KERNELS = {"Vertical": _SOBEL, "Horizontal": _SOBEL.T, "Blur": np.full((3, 3), 1 / 9)}

_AROUND = np.array([0, 1, 2, 3, 5, 6, 7, 8])


def ink_of(graph: Graph) -> Numbers:
    column = next(iter(graph.node_table.columns), None)
    if not isinstance(column, Numbers) or graph.positions is None:
        raise UserError("A convolution needs a graph of pixels. Use data=digits.")
    return column


def patches(graph: Graph, shuffled: bool) -> Floats:
    """Shape (nodes, 3, 3): what each pixel finds in the kernel's slots; 0 beyond the rim.

    If `shuffled`, each pixel puts its neighbours into the eight outer slots at random.
    """
    ink, (source, target) = ink_of(graph).values, graph.arcs[0]
    assert graph.positions is not None
    right, up = np.rint(graph.positions[source] - graph.positions[target]).astype(int).T
    if np.abs([right, up]).max(initial=0) > 1:
        raise UserError("Joined pixels must lie next to each other on a grid. Use data=digits.")
    slots = np.zeros((graph.node_count, 9))
    slots[target, 3 * (1 - up) + 1 + right] = ink[source]
    slots[:, 4] = ink
    if shuffled:
        slots[:, _AROUND] = np.random.default_rng(0).permuted(slots[:, _AROUND], axis=1)
    return slots.reshape(-1, 3, 3)


def convolve(graph: Graph, kernel: str, shuffled: bool = False) -> Floats:
    if kernel.capitalize() not in KERNELS:
        raise UserError(f"There is no kernel '{kernel}'. Choose one of: {', '.join(KERNELS)}.")
    return (patches(graph, shuffled) * KERNELS[kernel.capitalize()]).sum(axis=(1, 2))


def image_scene(graph: Graph) -> Scene:
    ink = ink_of(graph)
    return Scene(graph, NodeStyle(fill=ByAmount(ink.name, ink.values), size=1.35))


def convolution_view(graph: Graph, row: int, kernel: str, shuffled: bool) -> View:
    scene, result = image_scene(graph), convolve(graph, kernel, shuffled)
    (source, target), edge_rows = graph.arcs
    arriving = target == row
    window = np.append(source[arriving], row)
    ink, total = ink_of(graph), f"{result[row]:.3g}".replace("-", "−")
    steps = (
        Step("The image", 1.2, scene.nodes, EdgeStyle()),
        Step(
            "One pixel weighs itself and its neighbours, and adds them up",
            2.0,
            NodeStyle(window, ByAmount(ink.name, ink.values[window]), size=1.35),
            EdgeStyle(edge_rows[arriving], glow=1.0),
            Arcs(source[arriving], target[arriving]),
            pins=(Pin(row, total),),
        ),
        Step(
            "Every pixel does the same, with the same nine weights",
            2.0,
            replace(scene.nodes, fill=(BySign if result.min() < 0 else ByAmount)("Result", result)),
            EdgeStyle(),
            pins=(Pin(row, total),),
        ),
    )
    note = (
        "Each pixel has put its neighbours into the slots in an order of its own."
        if shuffled
        else "A neighbour’s place on the grid decides its slot. Beyond the rim, the ink is 0."
    )
    return View(
        replace(scene, animation=Animation(steps), node_details=(Numbers("Result", result),)),
        _slots_chart(patches(graph, shuffled)[row], KERNELS[kernel]),
        note,
        f"Multiplied slot by slot and added up, pixel {graph.node_ids[row]} gets {total}.",
    )


def _slots_chart(patch: Floats, kernel: Floats) -> go.Figure:
    figure = make_subplots(1, 2, subplot_titles=("Ink round the pixel", "The kernel"))
    for column, values in enumerate((patch, kernel), start=1):
        cells = heatmap(values, ("above", "level", "below"), ("left", "middle", "right"), "%s, %s")
        figure.add_trace(cells.data[0].update(showscale=False, textfont_size=15), 1, column)
    figure.update_xaxes(visible=False).update_yaxes(visible=False, autorange="reversed")
    return styled(figure, 210).update_layout(margin_t=26).update_annotations(font_size=13)
