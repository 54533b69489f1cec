"""Setting values for all the selected nodes or edges at once."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from engine.graphs.edits import (
    Edit,
    PaintClass,
    ReverseEdges,
    SetEdgeCell,
    SetEdgeType,
    SetNodeCell,
    SetWeight,
)
from engine.graphs.edits.lookup import free_name
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.graphs.table import Table, Vectors
from pages.widgets.graph.panels import refusable
from pages.widgets.graph.surface import Surface, enter_node, holds_graph

Setter = Callable[[str, str], list[Edit]]
"""The edits that write a value, given the field's name and the value as typed."""


def selection_tools(surface: Surface) -> None:
    graph, selection = surface.graph, surface.selection
    if selection.nodes:
        title = counted(len(selection.nodes), "node")
        _form(surface, "nodes", title, _node_setters(graph, selection.nodes))
    if selection.edges:
        title = counted(len(selection.edges), "edge")
        _form(surface, "edges", title, _edge_setters(graph, selection.edges))
    if not (selection.nodes or selection.edges):
        st.caption("Select nodes or edges to set their features, weights and types together.")


def _node_setters(graph: Graph, ids: Sequence[str]) -> dict[str, Setter]:
    def cells(name: str, value: str) -> list[Edit]:
        return [SetNodeCell(node_id, name, value) for node_id in ids]

    table = graph.node_table
    setters: dict[str, Setter] = dict.fromkeys(_fields(table), cells)
    if table.label is None and graph.members is None:
        setters[free_name("class", setters)] = lambda _, value: [PaintClass(ids, value.strip())]
    return setters


def _edge_setters(graph: Graph, ids: Sequence[int]) -> dict[str, Setter]:
    def cells(name: str, value: str) -> list[Edit]:
        return [SetEdgeCell(edge_id, name, value) for edge_id in ids]

    fields = _fields(graph.edge_table)
    own: dict[str, Setter] = {
        free_name("weight", fields): lambda _, value: [SetWeight(ids, value)],
        free_name("type", fields): lambda _, value: [SetEdgeType(ids, value)],
    }
    if graph.molecular:
        own = dict(reversed(own.items()))
    return own | dict.fromkeys(fields, cells)


def _fields(table: Table) -> list[str]:
    """The label first. Each entry of a vector, such as a word, is a field of its own."""
    columns = sorted(table.columns, key=lambda column: column.name != table.label)
    return [
        name
        for column in columns
        for name in (column.names if isinstance(column, Vectors) else (column.name,))
    ]


def _form(surface: Surface, kind: str, title: str, setters: Mapping[str, Setter]) -> None:
    field, value = f"graph/set/{kind}/field", f"graph/set/{kind}/value"

    @refusable
    def write() -> None:
        name = st.session_state[field]
        surface.edit(*setters[name](name, st.session_state[value]))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":small[**{title}** selected]", width="stretch")
        _extra_action(surface, kind)
    if not setters:
        return
    with (
        st.form(f"graph/set/{kind}", border=False),
        st.container(horizontal=True, gap="xsmall", wrap=False),
    ):
        st.selectbox(f"Field of the {kind}", list(setters), key=field, label_visibility="collapsed")
        st.text_input(
            f"Value for the {kind}", key=value, placeholder="Value", label_visibility="collapsed"
        )
        st.form_submit_button("Set", on_click=write)


def _extra_action(surface: Surface, kind: str) -> None:
    graph, selection = surface.graph, surface.selection
    if kind == "edges" and graph.directed:
        reverse = refusable(lambda: surface.edit(ReverseEdges(selection.edges)))
        st.button("Reverse", on_click=reverse, type="tertiary", icon=":material/swap_horiz:")
    can_nest = surface.holder is None and graph.members is None
    if kind == "nodes" and can_nest and len(selection.nodes) == 1:
        (node_id,) = selection.nodes
        label = "Open its graph" if holds_graph(graph, node_id) else "Draw a graph inside"
        icon = ":material/zoom_in:"
        st.button(label, on_click=enter_node, args=(node_id,), type="tertiary", icon=icon)
