"""A graph on trial: made in a worker, shown on the canvas, and opened only when confirmed."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.predictions import label_scene
from engine.graphs.record import Graph
from engine.workspace.archive import describe
from engine.workspace.candidates import Candidate, first_training
from engine.workspace.desk import Desk
from pages.widgets.canvas import graph_canvas
from pages.widgets.graph.panels import Panel, go_to, refusable
from pages.widgets.graph.surface import leave_node
from pages.widgets.graph.uploads import forget_uploads
from pages.widgets.shelf import Shelf
from pages.widgets.stage import STAGE_HEIGHT, desk_scene, stage
from pages.widgets.text import plain

PREVIEW_HEIGHT = STAGE_HEIGHT - 56
"""What the row of buttons below the canvas leaves."""
_TRIAL = Shelf("graph on trial", room=1)
prepare, has_failed, drop_trial = _TRIAL.fetch, _TRIAL.has_failed, _TRIAL.clear


def preview_canvas(
    graph: Graph, title: str = "Preview", height: int = PREVIEW_HEIGHT, key: str = "preview"
) -> None:
    scene = label_scene(graph)
    caption = " · ".join(filter(None, [title, scene.caption]))
    graph_canvas(replace(scene, caption=caption), key=key, height=height)


def offer(desk: Desk, picture: DeltaGenerator, candidate: Candidate | None, *, own: bool) -> None:
    """The candidate with the buttons that open it; without one, the current graph."""
    with picture:
        if candidate is None:
            stage(desk, desk_scene(desk))
        else:
            preview_canvas(candidate.shown)
            opening_buttons(desk, candidate.graph, own=own)


def opening_buttons(desk: Desk, graph: Graph, *, own: bool) -> None:
    request = first_training(graph)

    @refusable
    def open_it(train: bool) -> None:
        desk.open_graph(graph, own=own)
        if train and request:
            desk.train(request)
        show_opened(desk)

    with decision_row(graph):
        st.button(
            "Open", on_click=open_it, args=(False,), type="secondary" if request else "primary"
        )
        if request:
            st.button(
                "Open and train",
                on_click=open_it,
                args=(True,),
                type="primary",
                icon=":material/play_arrow:",
            )


def decision_row(graph: Graph) -> DeltaGenerator:
    """A row that names a graph, with room for buttons at its right."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown(f"**{plain(graph.name)}** :gray[· {describe(graph).summary}]", width="stretch")
    return row


def show_opened(desk: Desk) -> None:
    drop_trial()
    forget_uploads()
    leave_node()
    go_to(Panel.GALLERY if desk.graph.graph_count > 1 else Panel.ABOUT)
