"""The graph's Laplacian, its eigenvectors, and the filters that they give. It needs no model."""

from dataclasses import replace
from functools import partial

import streamlit as st

from engine.figures.predictions import label_scene
from engine.figures.scene import Selection
from engine.figures.spectrum.piece import Piece
from engine.spectral.laplacian import adjacency_notes
from pages.widgets.canvas import graph_canvas
from pages.widgets.side import show_findings, side_panel, steady
from pages.widgets.spectrum import filters, fourier, vectors
from pages.widgets.stage import STAGE_COLUMNS, STAGE_HEIGHT, member_picker, stage
from pages.widgets.state import current_desk
from pages.widgets.switches import switch

_VIEWS = {
    "Vectors": vectors.eigenvectors,
    "Matrix": vectors.matrices,
    "Layout": vectors.layout,
    "Cuts": vectors.cuts,
    "Fourier": fourier.fourier,
    "Filters": filters.filtering,
    "Lanczos": filters.lanczos,
}
_ROUND_A_NODE = ("Matrix", "Filters", "Lanczos")


def render() -> None:
    desk = current_desk()
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    scene = label_scene(desk.shown)
    with side_panel(side):
        name = switch("View", list(_VIEWS), "spectrum/view")
        member_picker(desk)
        view = _VIEWS[name](desk, steady(Piece.whole, desk.shown))
        scene, note = view.scene, " ".join([view.note, *adjacency_notes(desk.shown)])
        show_findings(view.chart, f"spectrum/{name}", view.verdict, note)
    with picture:
        if name == "Fourier" and fourier.is_painting():
            graph_canvas(
                replace(scene, selection=Selection()),
                key="stage",
                height=STAGE_HEIGHT,
                on_select=partial(fourier.paint, desk.shown),
                on_move=desk.move,
            )
        else:
            stage(desk, scene, needs_node=name in _ROUND_A_NODE)
