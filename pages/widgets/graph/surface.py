"""What is looked at and drawn on: the desk's graph, or the graph inside one of its nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from engine.figures.predictions import label_scene
from engine.figures.scene import Selection
from engine.graphs.edits import Edit, SetInnerGraph, apply_edits, empty_graph
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from engine.workspace.desk import Desk
from pages.widgets.canvas import Editor, graph_canvas
from pages.widgets.graph.memory import remembered
from pages.widgets.stage import STAGE_HEIGHT, desk_scene, stage

_HOLDER = "graph/inside"
_INNER_SELECTION = "graph/inner selection"


@dataclass(frozen=True)
class Surface:
    """It reads the desk afresh each time, so a callback from an earlier run is never stale."""

    desk: Desk
    holder: str | None
    """The node whose inner graph is open."""

    @classmethod
    def of(cls, desk: Desk) -> Surface:
        holder = st.session_state.get(_HOLDER)
        if holder is None or desk.graph.members is not None or not desk.graph.has_node(holder):
            leave_node()
            holder = None
        return cls(desk, holder)

    @property
    def graph(self) -> Graph:
        if self.holder is None:
            return self.desk.shown
        return remembered(_inner_graph, self.desk.graph, self.holder)

    @property
    def selection(self) -> Selection:
        """Without whatever has been deleted since it was selected."""
        graph, selection = self.graph, self.desk.bookmarks.selection
        if self.holder is not None:
            selection = st.session_state.get(_INNER_SELECTION, Selection())
        edges = graph.edge_ids[np.isin(graph.edge_ids, selection.edges)]
        return Selection(tuple(filter(graph.has_node, selection.nodes)), tuple(edges.tolist()))

    def edit(self, *edits: Edit) -> None:
        if self.holder is None:
            self.desk.edit(*edits)
        else:
            self.desk.edit(SetInnerGraph(self.holder, apply_edits(self.graph, edits)))

    def show(self, editable: bool = False) -> None:
        desk, history = self.desk, self.desk.history
        editor = Editor(self.edit, desk.undo, desk.redo, history.can_undo, history.can_redo)
        if self.holder is None:
            opens = enter_node if desk.graph.inner else None
            stage(desk, desk_scene(desk), on_open=opens, editor=editor if editable else None)
            return
        graph_canvas(
            replace(label_scene(self.graph), selection=self.selection, caption=self._title()),
            key=f"inside/{desk.graph.node_row(self.holder)}",
            height=STAGE_HEIGHT,
            on_select=lambda chosen: st.session_state.update({_INNER_SELECTION: chosen}),
            editor=editor if editable else None,
        )

    def way_out(self) -> None:
        if self.holder is not None:
            st.button("Back to the outer graph", on_click=leave_node, icon=":material/arrow_back:")

    def _title(self) -> str:
        outer = self.desk.graph
        return f"Inside {outer.display_names[outer.node_row(self.holder or '')]}"


def enter_node(node_id: str) -> None:
    st.session_state.update({_HOLDER: node_id, _INNER_SELECTION: Selection()})


def leave_node() -> None:
    st.session_state.pop(_HOLDER, None)


def holds_graph(graph: Graph, node_id: str) -> bool:
    return bool(graph.inner and graph.inner.members and node_id in graph.inner.members.ids)


def _inner_graph(graph: Graph, node_id: str) -> Graph:
    if graph.inner is not None and holds_graph(graph, node_id):
        return with_positions(graph.inner.member(node_id))
    return empty_graph(directed=graph.inner.directed if graph.inner else graph.directed)
