"""The desk's graph on the canvas, with one selection and one layout on every page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from engine.errors import UserError
from engine.figures.predictions import Predictions, label_scene, prediction_scene
from engine.figures.scene import Scene, Selection
from engine.workspace.applied import AppliedRun
from engine.workspace.candidates import first_training
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from pages.widgets.canvas import Editor, graph_canvas
from pages.widgets.jobs import training_progress
from pages.widgets.loading import wait_for_models
from pages.widgets.text import plain

STAGE_COLUMNS = (1.85, 1)
"""The canvas, and the controls beside it."""
STAGE_HEIGHT = 670


def predictions_of(applied: AppliedRun) -> Predictions:
    """For every item of the graph. A UserError says why the model no longer fits it."""
    run = applied.run
    if applied.is_edited:
        wait_for_models()
    split = None if applied.is_edited else run.split
    return Predictions(run.settings.task, run.objective, applied.predictions, split)


def desk_scene(desk: Desk) -> Scene:
    """The graph on show with the run's predictions, which follow each edit."""
    applied = desk.applied
    if applied is None:
        return label_scene(desk.shown)
    try:
        predictions = predictions_of(applied)
    except UserError as error:
        return replace(label_scene(desk.shown), caption=f"The model no longer fits. {error}")
    scene = prediction_scene(desk.shown, predictions.within(desk.graph, desk.member))
    if applied.is_edited:
        edited = "Edited graph, frozen weights"
        return replace(scene, caption=" · ".join(filter(None, [scene.caption, edited])))
    return scene


def stage(
    desk: Desk,
    scene: Scene,
    *,
    needs_node: bool = False,
    height: int = STAGE_HEIGHT,
    on_open: Callable[[str], object] | None = None,
    editor: Editor | None = None,
) -> None:
    """With `needs_node` the page is about `desk.node`, so a click on nothing changes nothing."""

    def select(selection: Selection) -> None:
        if selection.node is not None or not needs_node:
            desk.select(selection)

    selection = desk.bookmarks.selection
    if needs_node and desk.node is not None:
        selection = Selection((desk.node,))
    graph_canvas(
        replace(scene, selection=selection),
        key="stage",
        height=height,
        on_select=select,
        on_move=desk.move,
        on_open=on_open,
        editor=editor,
    )


def member_picker(desk: Desk) -> None:
    """Chooses the graph on show, if there is a collection to choose from."""
    members = desk.graph.members
    if members is None or len(members.ids) < 2:
        return
    key = f"member/{desk.member}"
    st.selectbox(
        f"Graph, of {len(members.ids):,}",
        members.ids,
        desk.graph.member_row(desk.member or ""),
        format_func=lambda one: f"Graph {one}",
        label_visibility="collapsed",
        key=key,
        on_change=lambda: desk.show_member(st.session_state.pop(key)),
    )


def require_run(desk: Desk) -> AppliedRun:
    """The trained model. Without one, shows the graph with a way to get one, and ends the page."""
    if desk.applied is None or desk.applied.misfit or desk.node is None:
        _offer_training(desk)
    return desk.applied


def _offer_training(desk: Desk) -> NoReturn:
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    with picture:
        stage(desk, label_scene(desk.shown))
    with side:
        if desk.training is not None:
            training_progress(desk)
        else:
            st.subheader("This page needs a trained model", anchor=False)
            if desk.applied and desk.applied.misfit:
                st.markdown(plain(f"The last one no longer fits. {desk.applied.misfit}"))
            if desk.training_error:
                st.error(plain(desk.training_error), icon=":material/error:")
            request = first_training(desk.graph) or TrainingRequest()
            st.button("Train one now", type="primary", on_click=desk.train, args=(request,))
            st.caption("The Train page has the other models, and their options.")
    st.stop()
