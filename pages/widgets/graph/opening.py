"""The Open panel: every way to start on another graph."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.graphs.edits import empty_graph
from engine.graphs.edits.lookup import free_name
from engine.workspace.desk import Desk
from pages.widgets.graph.datasets import dataset_chooser
from pages.widgets.graph.files import file_chooser, paste_chooser
from pages.widgets.graph.generators import generator_chooser
from pages.widgets.graph.panels import Panel, go_to
from pages.widgets.graph.surface import leave_node

_SOURCES = {
    "Data set": dataset_chooser,
    "File": file_chooser,
    "Paste": paste_chooser,
    "Generator": generator_chooser,
}


def open_panel(desk: Desk, picture: DeltaGenerator) -> None:
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        source = st.segmented_control(
            "Start from",
            list(_SOURCES),
            default="Data set",
            required=True,
            key="graph/source",
            label_visibility="collapsed",
            persist_state="session",
        )
        blank_button(desk, "Blank")
    _SOURCES[source](desk, picture)


def blank_button(desk: Desk, label: str) -> None:
    def start() -> None:
        titles = {entry.about.title for entry in desk.library.entries()}
        desk.open_graph(empty_graph(free_name("Drawing", titles)), own=False)
        leave_node()
        go_to(Panel.DRAW)

    st.button(label, on_click=start, icon=":material/draw:", type="tertiary")
