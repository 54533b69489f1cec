"""The Transform panel: a graph before and after, side by side."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.overview.charts import LARGEST_MATRIX, adjacency_chart
from engine.figures.overview.facts import headline_counts
from engine.figures.predictions import label_scene
from engine.graphs.record import Graph
from engine.graphs.statistics import summarise
from engine.graphs.transforms import TRANSFORMS, Transform
from engine.workspace.candidates import Candidate, transform_job
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.graph.memory import remembered
from pages.widgets.graph.preview import (
    PREVIEW_HEIGHT,
    decision_row,
    prepare,
    preview_canvas,
    show_opened,
)
from pages.widgets.graph.sliders import option_sliders
from pages.widgets.stage import stage
from pages.widgets.text import plain


def transform_panel(desk: Desk, picture: DeltaGenerator) -> None:
    name = st.pills(
        "Transform",
        [transform.name for transform in TRANSFORMS],
        default="k-hop" if desk.graph.graph_count == 1 else "line-graph",
        required=True,
        format_func=lambda name: TRANSFORMS[name].title,
        key="graph/transform",
        label_visibility="collapsed",
        persist_state="session",
    )
    transform = TRANSFORMS[name]
    st.markdown(transform.summary)
    candidate = _tried(desk, transform)
    before, after = picture.columns(2, gap="xsmall")
    with before:
        stage(desk, replace(label_scene(desk.shown), caption="Before"), height=PREVIEW_HEIGHT)
    if candidate is not None:
        with after:
            preview_canvas(candidate.shown, "After")
        with picture:
            _apply_button(desk, transform, candidate.graph)
        _comparison(desk, candidate)
    if desk.history.can_undo:
        st.button(
            "Undo the last change", on_click=desk.undo, type="tertiary", icon=":material/undo:"
        )


def _tried(desk: Desk, transform: Transform) -> Candidate | None:
    graph = desk.graph
    if reason := remembered(transform.why_not, graph):
        st.info(plain(reason), icon=":material/info:")
        return None
    changes = option_sliders(transform.options, f"graph/transform/{transform.name}")
    nodes = desk.bookmarks.selection.nodes if transform.uses_selection else ()
    selected = tuple(filter(desk.shown.has_node, nodes))
    recipe = (graph, transform.name, selected, desk.member, *changes.items())
    arguments = (graph, transform.name, changes, selected, desk.member)
    return prepare(desk, recipe, "Transforming…", transform_job, *arguments)


def _apply_button(desk: Desk, transform: Transform, graph: Graph) -> None:
    if graph.name == desk.graph.name:
        graph = replace(graph, name=f"{graph.name}, {transform.title.lower()}")

    def apply() -> None:
        desk.branch(graph)
        show_opened(desk)

    decision_row(graph).button("Apply", on_click=apply, type="primary", icon=":material/check:")


def _comparison(desk: Desk, candidate: Candidate) -> None:
    before, after = (
        headline_counts(remembered(summarise, graph)) for graph in (desk.graph, candidate.graph)
    )
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for title, count in after.items():
            was = before.get(title, count)
            note = "same" if was == count else f"was {was}"
            st.metric(title, count, note, "off", delta_arrow="off", width="content")
    shown = {"before": desk.shown, "after": candidate.shown}
    if all(0 < graph.node_count <= LARGEST_MATRIX for graph in shown.values()):
        for column, (when, graph) in zip(st.columns(2), shown.items(), strict=True):
            with column, st.container(gap=None):
                st.caption(f"Adjacency matrix {when}", text_alignment="center")
                show_chart(remembered(adjacency_chart, graph), f"graph/matrix/{when}")
