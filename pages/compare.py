"""Several models, or one option's values, over several seeds on one split."""

import streamlit as st

from pages.widgets.compare.disagreement import disagreement_panel
from pages.widgets.compare.form import comparison_form
from pages.widgets.compare.results import results_panel
from pages.widgets.stage import STAGE_HEIGHT, desk_scene, stage
from pages.widgets.state import current_desk

_COLUMNS = (1.45, 1)


def render() -> None:
    desk = current_desk()
    picture, side = st.columns(_COLUMNS, gap="medium")
    with side, st.container(height=STAGE_HEIGHT, border=False, gap="xsmall"):
        comparison_form(desk)
        results_panel(desk)
        scene = disagreement_panel(desk)
    with picture:
        stage(desk, scene or desk_scene(desk))
