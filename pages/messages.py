"""Watch messages travel, and follow one node's arithmetic down to a single number."""

import streamlit as st

from engine.errors import UserError
from pages.widgets.messages.arithmetic import arithmetic_panel
from pages.widgets.messages.controls import chosen_view
from pages.widgets.stage import STAGE_HEIGHT, desk_scene, require_run, stage
from pages.widgets.state import current_desk
from pages.widgets.text import plain

_COLUMNS = (1.35, 1)
"""Equations need more room than the other pages' controls."""


def render() -> None:
    desk = current_desk()
    applied = require_run(desk)
    picture, side = st.columns(_COLUMNS, gap="medium")
    scene = desk_scene(desk)
    with side, st.container(height=STAGE_HEIGHT, border=False, gap="xsmall"):
        try:
            view = chosen_view(desk, applied)
        except UserError as error:
            st.info(plain(str(error)), icon=":material/info:")
        else:
            scene = view.on(scene)
            if view.rule:
                st.latex(view.rule)
            arithmetic_panel(view)
    with picture:
        stage(desk, scene, needs_node=True)
