"""The canvas by itself, with the least page that can hold its state. `?scene=` picks the graph."""

import time
from dataclasses import dataclass, field, replace

import streamlit as st

from engine.figures.scene import Selection
from engine.graphs.edits import History
from pages.widgets.canvas import Editor, asset_routes, graph_canvas
from tests.browser.harness.scenes import ANIMATIONS, GRAPHS, scene_of


@dataclass
class Work:
    name: str
    history: History
    delay: float
    selection: Selection = field(default_factory=Selection)
    opened: str = ""
    runs: int = 0

    def edit(self, *edits):
        self.history = self.history.apply(*edits)

    def undo(self):
        self.history = self.history.undo()

    def redo(self):
        self.history = self.history.redo()


def current_work():
    if "work" not in st.session_state:
        name = st.query_params.get("scene", "karate")
        delay = float(st.query_params.get("delay", 0))
        st.session_state.work = Work(name, History(GRAPHS[name]()), delay)
    return st.session_state.work


def show(editing):
    work = current_work()
    work.runs += 1
    time.sleep(work.delay)
    graph, history = work.history.graph, work.history
    variant = st.sidebar.radio("Variant", ["plain", "restyled", *ANIMATIONS])
    editor = Editor(work.edit, work.undo, work.redo, history.can_undo, history.can_redo)
    graph_canvas(
        replace(scene_of(graph, variant, work.selection.node), selection=work.selection),
        key="main",
        on_select=lambda selection: setattr(work, "selection", selection),
        on_move=work.edit,
        on_open=lambda node_id: setattr(work, "opened", node_id),
        editor=editor if editing else None,
    )
    label = graph.node_table.label_column
    ids = graph.node_ids[:12]
    pairs = [f"{graph.node_ids[one]}-{graph.node_ids[other]}" for one, other in graph.edges.T[:12]]
    st.sidebar.text(f"runs: {work.runs}; selected: {work.selection.node}; opened: {work.opened};")
    st.sidebar.text(f"nodes: {' '.join(ids)}; edges: {' '.join(pairs)};")
    st.sidebar.text(f"classes: {','.join(label.texts[:12]) if label else ''};")


def main():
    st.set_page_config(layout="wide")
    pages = [
        st.Page(lambda: show(False), title="View", url_path="view", default=True),
        st.Page(lambda: show(False), title="Other", url_path="other"),
        st.Page(lambda: show(True), title="Edit", url_path="edit"),
    ]
    st.navigation(pages).run()


app = st.App(main, routes=asset_routes())
