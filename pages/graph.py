"""Choose, load or draw a graph."""

import streamlit as st

from engine.locations import app_folder
from pages.widgets.graph.about import about_panel
from pages.widgets.graph.draw import draw_panel
from pages.widgets.graph.gallery import gallery_panel
from pages.widgets.graph.opening import open_panel
from pages.widgets.graph.panels import PANEL_HEIGHT, PANEL_KEY, Panel, show_refusal
from pages.widgets.graph.saved import saved_panel
from pages.widgets.graph.transforms import transform_panel
from pages.widgets.loading import wait_for_models
from pages.widgets.stage import STAGE_COLUMNS
from pages.widgets.state import current_desk

_PANELS = {
    Panel.ABOUT: about_panel,
    Panel.GALLERY: gallery_panel,
    Panel.OPEN: open_panel,
    Panel.DRAW: draw_panel,
    Panel.TRANSFORM: transform_panel,
    Panel.SAVED: saved_panel,
}


def render() -> None:
    desk = current_desk()
    st.html(app_folder() / "assets" / "graph-page.css")
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    panels = [one for one in Panel if one != Panel.GALLERY or desk.graph.graph_count > 1]
    titles = [panel.value for panel in panels]
    # When the gallery comes or goes the tabs are a new widget, which would forget the open one.
    current = st.session_state.get(PANEL_KEY)
    st.session_state[PANEL_KEY] = current if current in titles else titles[0]
    tabs = side.tabs(titles, key=PANEL_KEY, on_change="rerun")
    for panel, tab in zip(panels, tabs, strict=True):
        if tab.open:
            if panel != Panel.ABOUT:
                wait_for_models()
            with tab, st.container(height=PANEL_HEIGHT, border=False):
                show_refusal()
                _PANELS[panel](desk, picture)
