"""Choose, load or draw a graph."""

import streamlit as st

from pages.widgets.graph.opening import open_panel
from pages.widgets.graph.panels import PANEL_HEIGHT, PANEL_KEY, Panel, show_refusal
from pages.widgets.jobs import training_progress
from pages.widgets.stage import STAGE_COLUMNS, desk_scene, stage
from pages.widgets.state import current_desk


def render() -> None:
    desk = current_desk()
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    about, opening = side.tabs(
        [Panel.ABOUT.value, Panel.OPEN.value], key=PANEL_KEY, on_change="rerun"
    )
    if opening.open:
        with opening, st.container(height=PANEL_HEIGHT, border=False):
            show_refusal()
            open_panel(desk, picture)
        return
    with picture:
        stage(desk, desk_scene(desk))
    with about:
        st.text(desk.graph.name)
        if desk.training:
            training_progress(desk)
