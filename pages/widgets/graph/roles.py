"""Choosing the current graph's label and features."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from engine.graphs.record import Graph
from engine.graphs.roles import edge_label_names, with_edge_label, with_features, with_graph_label
from engine.workspace.desk import Desk
from pages.widgets.binding import bound
from pages.widgets.graph.panels import refusable

_NO_LABEL = "(none)"


def role_widgets(desk: Desk) -> None:
    graph = desk.graph
    main = graph.node_table if graph.members is None else graph.members.table
    if not (main.columns or graph.node_table.columns or edge_label_names(graph)):
        return
    # Filled only when open: a first visit would wait for the scripts of its widgets.
    fold = st.expander(
        "Choose the label and features", type="compact", key="graph/roles", on_change="rerun"
    )
    if not fold.open:
        return
    with fold:
        if main.columns:
            st.selectbox(
                "Label",
                ("", *main.names),
                format_func=lambda name: name or _NO_LABEL,
                **_bound(desk, "label", main.label or "", with_graph_label),
            )
        _features(desk, "Node features", "node_table")
        if names := edge_label_names(graph):
            st.selectbox(
                "Edge label",
                ("", *names),
                format_func=lambda name: name or _NO_LABEL,
                **_bound(desk, "edge label", graph.edge_table.label or "", with_edge_label),
            )
        _features(desk, "Edge features", "edge_table")
        st.caption("The label, and any column that merely repeats it, is never a feature.")


def _features(desk: Desk, title: str, which: str) -> None:
    def choose(graph: Graph, names: list[str]) -> Graph:
        changes: dict[str, Any] = {which: with_features(getattr(graph, which), names)}
        return replace(graph, **changes)

    table = getattr(desk.graph, which)
    if names := [name for name in table.names if name != table.label]:
        st.multiselect(title, names, **_bound(desk, which, list(table.features), choose))


def _bound(
    desk: Desk, name: str, value: object, change: Callable[[Graph, Any], Graph]
) -> dict[str, Any]:
    """The arguments that make a widget show the graph's own value, also after an undo."""
    apply = refusable(lambda chosen: desk.replace_graph(change(desk.graph, chosen)))
    return bound(f"graph/role/{name}", value, apply)
