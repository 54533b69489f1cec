"""The canvas by itself, with the least page that can hold its state. `?scene=` picks the graph."""

import time
from dataclasses import dataclass, field, replace

import streamlit as st

from engine.figures.scene import Selection
from engine.graphs.edits import History
from pages.widgets.assets import asset_routes
from pages.widgets.canvas import Editor, graph_canvas, want_step
from tests.browser.harness.scenes import ANIMATIONS, GRAPHS, scene_of


@dataclass
class Work:
    tag: str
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


def begin(request):
    """`request` is a scene's name, then perhaps a tag for its title and each run's delay."""
    name, tag, delay = [*request.split(), "", "0"][:3]
    graph = GRAPHS[name]()
    graph = replace(graph, name=f"{graph.name} {tag}".strip())
    st.session_state.work = Work(tag, History(graph), float(delay))
    want_step(None)
    st.query_params["scene"] = request


def show(tab):
    if "work" not in st.session_state:
        begin(st.query_params.get("scene", "karate"))
    work = st.session_state.work
    st.sidebar.text_input("Scene", key="scene", on_change=lambda: begin(st.session_state.scene))
    work.runs += 1
    time.sleep(work.delay)
    graph, history = work.history.graph, work.history
    variant = st.sidebar.radio("Variant", ["plain", "restyled", *ANIMATIONS], key=f"{work.tag}/")
    if st.sidebar.button("Ask for step 2"):
        want_step(2)
    editor = Editor(work.edit, work.undo, work.redo, history.can_undo, history.can_redo)
    graph_canvas(
        replace(scene_of(graph, variant, work.selection.node), selection=work.selection),
        key=f"main{work.tag}",
        on_select=lambda selection: setattr(work, "selection", selection),
        on_move=work.edit,
        on_open=lambda node_id: setattr(work, "opened", node_id),
        editor=editor if tab == "Edit" else None,
    )
    label = graph.node_table.label_column
    ids = graph.node_ids[:12]
    pairs = [f"{graph.node_ids[one]}-{graph.node_ids[other]}" for one, other in graph.edges.T[:12]]
    st.sidebar.text(f"runs: {work.runs}; selected: {work.selection.node}; opened: {work.opened};")
    st.sidebar.text(f"nodes: {' '.join(ids)}; edges: {' '.join(pairs)};")
    st.sidebar.text(f"classes: {','.join(label.texts[:12]) if label else ''}; page: {tab};")


def main():
    st.set_page_config(layout="wide")
    pages = [
        st.Page(lambda: show("View"), title="View", url_path="view", default=True),
        st.Page(lambda: show("Other"), title="Other", url_path="other"),
        st.Page(lambda: show("Edit"), title="Edit", url_path="edit"),
    ]
    st.navigation(pages).run()


app = st.App(main, routes=asset_routes())
