"""Adding and removing columns and hyperedges."""

import streamlit as st

from engine.graphs.edits import AddColumn, AddHyperedge, DeleteHyperedges, RemoveColumn
from engine.graphs.edits.lookup import free_name
from engine.graphs.readers.reading import counted
from pages.widgets.graph.panels import refusable
from pages.widgets.graph.surface import Surface

_KINDS = ("number", "category", "text")
_FIELDS = ("table", "name", "kind", "feature")


def column_tools(surface: Surface) -> None:
    @refusable
    def add() -> None:
        surface.edit(AddColumn(*(st.session_state[f"graph/column/{one}"] for one in _FIELDS)))

    with st.popover("Columns", type="tertiary"):
        with st.form("graph/column", clear_on_submit=True, border=False):
            st.text_input("Name of a new column", key="graph/column/name")
            left, right = st.columns(2)
            left.selectbox("For", ("nodes", "edges"), key="graph/column/table")
            right.selectbox("Holds a", _KINDS, key="graph/column/kind")
            st.checkbox("Give it to the model as a feature", True, key="graph/column/feature")
            st.form_submit_button("Add the column", on_click=add, type="primary")
        _column_remover(surface)


def _column_remover(surface: Surface) -> None:
    graph = surface.graph
    removals = {f"{name} (nodes)": RemoveColumn("nodes", name) for name in graph.node_table.names}
    removals |= {f"{name} (edges)": RemoveColumn("edges", name) for name in graph.edge_table.names}
    if not removals:
        return
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        chosen = st.selectbox("Remove a column", list(removals), None, key="graph/column/removed")
        remove = refusable(lambda: surface.edit(removals[str(chosen)]))
        st.button("Remove", on_click=remove, disabled=chosen is None, key="graph/column/remove")


def hyperedge_tools(surface: Surface) -> None:
    hyperedges, nodes = surface.graph.hyperedges, surface.selection.nodes
    taken = hyperedges.ids if hyperedges else ()
    suggested = free_name("hyperedge", taken)

    @refusable
    def add() -> None:
        surface.edit(AddHyperedge(st.session_state["graph/hyperedge"].strip() or suggested, nodes))

    menu = st.popover("Hyperedges", type="tertiary", key="graph/hyperedges", on_change="rerun")
    if not menu.open:
        return
    with menu:
        with st.form("graph/hyperedge form", clear_on_submit=True, border=False):
            st.text_input("Name of a new hyperedge", key="graph/hyperedge", placeholder=suggested)
            label = (
                f"Join the {counted(len(nodes), 'selected node')}"
                if nodes
                else "Select nodes first"
            )
            st.form_submit_button(label, on_click=add, type="primary", disabled=not nodes)
        if taken:
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                chosen = st.selectbox("Remove a hyperedge", taken, None)
                remove = refusable(lambda: surface.edit(DeleteHyperedges([str(chosen)])))
                st.button("Remove", on_click=remove, disabled=chosen is None)
