"""One layer's map with its lasso, and the same map through training."""

from dataclasses import replace
from typing import get_args

import numpy as np
import streamlit as st
from plotly import graph_objects as go

from engine.figures.embeddings import layers
from engine.figures.embeddings.projection import Method, project
from engine.figures.embeddings.replay import gliding, training_job
from engine.figures.embeddings.replay_in_space import replay_chart
from engine.figures.scene import Scene, Selection
from engine.figures.training import curves
from engine.tracing.states import INPUT, States
from pages.widgets.charts import show_chart
from pages.widgets.embeddings.subject import Subject
from pages.widgets.side import QUICK_UP_TO_NODES, awaited, show_findings, steady
from pages.widgets.switches import choice, switch
from pages.widgets.text import plain

_QUICK_UP_TO_NUMBERS = 1000 * QUICK_UP_TO_NODES
_LASSOS = "lassos drawn"
_CHOSEN_ON_MAP = "chosen on the map"


def layer_map(subject: Subject, scene: Scene) -> Scene:
    desk, graph = subject.desk, scene.graph
    selection, centre = st.session_state.get(_CHOSEN_ON_MAP, (None, ""))
    if selection == desk.bookmarks.selection and graph.has_node(centre):
        # A lasso must not move the map to the last node that it caught.
        subject = replace(subject, centre=centre)
    rows = subject.rows
    states, method, dimensions = _chosen_map(subject, with_input=True)
    slow = method == "t-SNE" or states.values.size > _QUICK_UP_TO_NUMBERS
    recipe = (subject.recipe, states.title, method, dimensions)
    label = f"Running {method}…" if slow else None
    projection = awaited(desk, recipe, label, project, states.values, method, dimensions)
    chosen = [graph.node_row(one) for one in desk.bookmarks.selection.nodes if graph.has_node(one)]
    selected = np.array(chosen, dtype=np.int64)
    near = layers.nearest(states.values, rows, chosen[0]) if len(chosen) == 1 else None
    _show_map(subject, layers.map_chart(scene, rows, projection, selected, near), dimensions)
    if subject.extent:
        st.caption(plain(subject.extent))
    if near is not None:
        st.markdown(plain(layers.say_nearest(graph, near)))
        return layers.with_nearest(scene, near)
    if chosen:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{len(chosen):,} nodes are selected.")
            st.button("Clear", on_click=desk.select, args=(Selection(),), type="tertiary")
        return layers.with_group(scene, selected)
    how = "Draw round some points to find them on the graph" if dimensions == 2 else "Drag to turn"
    st.caption(f"{how}. Click a node for its nearest neighbours.")
    return scene


def training_replay(subject: Subject, scene: Scene) -> Scene:
    states, method, dimensions = _chosen_map(subject, with_input=False)
    choices = (states.title, method, dimensions)
    frames = subject.work(training_job, "Replaying training…", *choices, slow=method == "t-SNE")
    note = (
        "Each node stands where its state put it at that epoch. Frames are scaled to fit, and "
        "turned to match each other."
    )
    if dimensions == 3:
        chart = steady(replay_chart, scene, subject.rows, frames, recipe=frames)
        show_chart(chart, "replay chart", height="stretch")
        st.caption(f"{note} Drag to turn the map.")
        return scene
    run = subject.applied.run
    chart = steady(curves, run.history, run.settings.task, run.objective, run.best_epoch)
    show_findings(chart, "curves chart", "", f"{note} The bar under the graph goes through them.")
    return gliding(scene, subject.rows, frames, 0.9)


def _chosen_map(subject: Subject, with_input: bool) -> tuple[States, Method, int]:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        states = _chosen_states(subject, with_input)
        method = switch("Projection", get_args(Method), "embeddings/method")
        dimensions = switch("Dimensions", ("2-D", "3-D"), "embeddings/dimensions")
    return states, method, int(dimensions[0])


def _chosen_states(subject: Subject, with_input: bool) -> States:
    found = subject.work(layers.states_job, "Reading the layers…")
    usual = found[layers.last_hidden(found)].title
    by_title = {one.title: one for one in found if with_input or one.title != INPUT}
    title = choice(
        "Layer",
        list(by_title),
        "embeddings/layer",
        usual,
        lambda one: f"{one} ({by_title[one].values.shape[1]:,} wide)",
        label_visibility="collapsed",
    )
    return by_title[title]


def _show_map(subject: Subject, chart: go.Figure, dimensions: int) -> None:
    # A fresh key after each lasso wipes its outline, so the rings alone show the selection.
    lassos = st.session_state.get(_LASSOS, 0)
    key = f"embeddings/map/{dimensions}/{lassos}"

    def select() -> None:
        points = st.session_state[key].selection.points
        places = [point["point_number"] for point in points if point["curve_number"] == 0]
        ids = subject.desk.shown.node_ids
        selection = Selection(tuple(ids[row] for row in subject.rows[places]))
        subject.desk.select(selection)
        st.session_state[_CHOSEN_ON_MAP] = selection, subject.centre
        st.session_state[_LASSOS] = lassos + 1

    on_select = select if dimensions == 2 else "ignore"
    modes = ("points", "lasso")
    show_chart(chart, key, on_select=on_select, selection_mode=modes, height="stretch")
