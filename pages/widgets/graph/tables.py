"""The node and edge tables, which are editable and stay in step with the canvas."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from engine.graphs.edits import Edit
from engine.graphs.edits.frames import edge_frame, edge_frame_edits, node_frame, node_frame_edits
from engine.graphs.edits.window import edge_window, node_window
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from pages.widgets.graph.memory import remembered
from pages.widgets.graph.panels import PANEL_HEIGHT, refusable
from pages.widgets.graph.surface import Surface

_HEIGHT = PANEL_HEIGHT - 315
_ATTEMPTS = "graph/table attempts"


@dataclass(frozen=True)
class _Kind:
    window: Callable[[Graph, Sequence[str], Sequence[int]], Graph]
    frame: Callable[[Graph], pd.DataFrame]
    edits: Callable[[Graph, pd.DataFrame], list[Edit]]


class _PlaceNewNodes:
    def apply(self, graph: Graph) -> Graph:
        return with_positions(graph)


_KINDS = {
    "Nodes": _Kind(node_window, node_frame, node_frame_edits),
    "Edges": _Kind(edge_window, edge_frame, edge_frame_edits),
}


def editable_tables(surface: Surface) -> None:
    graph, selection = surface.graph, surface.selection
    bar = st.container(horizontal=True, vertical_alignment="center")
    title = bar.segmented_control(
        "Table",
        list(_KINDS),
        default="Nodes",
        required=True,
        key="graph/table",
        label_visibility="collapsed",
        persist_state="session",
    )
    kind = _KINDS[title]
    part = kind.window(graph, selection.nodes, selection.edges)
    frame = kind.frame(part)
    if part is not graph:
        total = graph.node_count if title == "Nodes" else graph.edge_count
        bar.caption(f"{len(frame):,} of {total:,}, from the selection on")
    # The editor replays its changes on whatever it is given, so new rows need a new editor.
    rows = (remembered(_version, graph), None if part is graph else hash(selection))
    edited = st.data_editor(
        frame,
        key=f"graph/table/{title}/{rows}/{st.session_state.get(_ATTEMPTS, 0)}",
        num_rows="dynamic" if part is graph else "delete",
        hide_index=True,
        height=_HEIGHT,
        row_height=28,
        placeholder="",
    )
    if not edited.equals(frame) and (edits := kind.edits(part, edited)):
        st.session_state[_ATTEMPTS] = st.session_state.get(_ATTEMPTS, 0) + 1
        refusable(surface.edit)(*edits, _PlaceNewNodes())
        st.rerun()


def _version(_graph: Graph) -> str:
    return secrets.token_hex(6)
