"""The About panel: what the graph holds, and what a model gets of it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.overview.charts import class_chart, degree_chart
from engine.figures.overview.facts import headline_counts, kinds, say_features, say_homophily
from engine.graphs.record import Graph
from engine.graphs.statistics import class_balance, homophily, summarise
from engine.workspace.desk import Desk
from pages.widgets.graph.credit import show_credit
from pages.widgets.graph.details import node_details
from pages.widgets.graph.memory import remembered
from pages.widgets.graph.model import model_strip
from pages.widgets.graph.panels import Panel, go_to
from pages.widgets.graph.roles import role_widgets
from pages.widgets.graph.surface import Surface
from pages.widgets.text import plain


def about_panel(desk: Desk, picture: DeltaGenerator) -> None:
    surface, graph = Surface.of(desk), desk.graph
    with picture:
        surface.show()
    summary = remembered(summarise, graph)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{plain(graph.name)}**", width="content")
        badges = (f":gray-badge[{kind}]" for kind in kinds(graph, summary))
        st.markdown(" ".join(badges), width="content")
    if not graph.node_count:
        _empty()
        return
    model_strip(desk)
    with st.container():
        surface.way_out()
        node_details(surface)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for title, count in headline_counts(summary).items():
            st.metric(title, count, width="content")
    _charts(graph)
    _learning(desk)
    _origin(graph)


def _empty() -> None:
    st.markdown("This graph has no nodes yet.")
    with st.container(horizontal=True):
        st.button("Draw some", on_click=go_to, args=(Panel.DRAW,), type="primary")
        st.button("Open a graph", on_click=go_to, args=(Panel.OPEN,))


def _charts(graph: Graph) -> None:
    charts = {}
    if graph.edge_count or graph.hyperedges is None:
        charts["Nodes by degree"] = remembered(degree_chart, graph)
    if balance := remembered(class_balance, graph):
        charts["Class balance"] = class_chart(balance)
    columns = st.columns(len(charts), gap="xsmall") if charts else []
    for column, (title, chart) in zip(columns, charts.items(), strict=True):
        with column, st.container(gap=None):
            st.markdown(f":small[{title}]")
            st.html(chart)


def _learning(desk: Desk) -> None:
    with st.container(key="graph-prose", gap="xsmall"):
        if mixing := remembered(homophily, desk.graph):
            st.markdown(f"**Homophily.** {plain(say_homophily(mixing))}")
        st.markdown(f"**Features.** {plain(remembered(say_features, desk.graph))}")
    role_widgets(desk)


def _origin(graph: Graph) -> None:
    if graph.notes:
        title = "Notes on the data" if graph.dataset else "How it was read"
        with st.expander(title, type="compact"):
            st.caption("\n".join(f"- {plain(note)}" for note in graph.notes))
    if graph.source is not None:
        show_credit(graph.source)
