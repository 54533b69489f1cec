"""The Draw panel: the canvas's editor, with forms and tables beside it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.graphs.edits import SetDirected
from engine.workspace.desk import Desk
from pages.widgets.binding import bound
from pages.widgets.graph.model import model_strip
from pages.widgets.graph.opening import blank_button
from pages.widgets.graph.panels import refusable
from pages.widgets.graph.selection import selection_tools
from pages.widgets.graph.structure import column_tools, hyperedge_tools
from pages.widgets.graph.surface import Surface
from pages.widgets.graph.tables import editable_tables
from pages.widgets.stage import member_picker

_DIRECTED = "graph/directed"


def draw_panel(desk: Desk, picture: DeltaGenerator) -> None:
    surface, is_collection = Surface.of(desk), desk.graph.graph_count > 1
    # In a container of its own the canvas starts anew, and frames the graph clear of the tools.
    with picture.container():
        surface.show(editable=not is_collection)
    if is_collection:
        _collection(desk)
        return
    model_strip(desk)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        surface.way_out()
        _direction(surface)
        column_tools(surface)
        if surface.holder is None and surface.graph.members is None:
            hyperedge_tools(surface)
        if surface.holder is None:
            blank_button(desk, "New")
    with st.container(gap="xsmall"):
        selection_tools(surface)
    editable_tables(surface)


def _edit_member_button(desk: Desk) -> None:
    def take_out() -> None:
        desk.branch_member(desk.shown)

    st.button(
        "Edit a copy of this graph", on_click=take_out, type="primary", icon=":material/edit:"
    )


def _collection(desk: Desk) -> None:
    st.markdown(
        "A collection is edited one graph at a time. A trained model stays, so its prediction "
        "follows your edits. **Undo** brings the collection back."
    )
    member_picker(desk)
    with st.container(horizontal=True, vertical_alignment="center"):
        _edit_member_button(desk)
        blank_button(desk, "New drawing")


def _direction(surface: Surface) -> None:
    if surface.graph.molecular:
        return
    change = refusable(lambda directed: surface.edit(SetDirected(directed)))
    st.toggle("Directed", **bound(_DIRECTED, surface.graph.directed, change))
