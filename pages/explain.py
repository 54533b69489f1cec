"""Why the model predicts what it does, and whether that answer can be trusted."""

import streamlit as st

from engine.errors import UserError
from pages.widgets.explain.board import Board
from pages.widgets.explain.data_set import data_set_view
from pages.widgets.explain.one_method import scores_view, verdict_view
from pages.widgets.explain.side_by_side import compare_view
from pages.widgets.explain.what_if import what_if_view
from pages.widgets.stage import STAGE_COLUMNS, STAGE_HEIGHT, desk_scene, require_run
from pages.widgets.state import current_desk
from pages.widgets.switches import switch
from pages.widgets.text import plain

_VIEWS = {
    "Scores": scores_view,
    "Verdict": verdict_view,
    "Compare": compare_view,
    "What if": what_if_view,
    "Data set": data_set_view,
}


def render() -> None:
    desk = current_desk()
    applied = require_run(desk)
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    board = Board(desk, applied, picture)
    with side, st.container(height=STAGE_HEIGHT, border=False, gap="xsmall"):
        view = _VIEWS[switch("View", list(_VIEWS), "explain/view")]
        try:
            view(board)
        except UserError as error:
            st.info(plain(str(error)), icon=":material/info:")
    if not board.is_drawn:
        board.draw(desk_scene(desk))
