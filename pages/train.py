"""Choose a model, train it, and see how it did."""

import streamlit as st

from engine.training.run import Run
from pages.widgets.stage import STAGE_COLUMNS, STAGE_HEIGHT, stage
from pages.widgets.state import current_desk
from pages.widgets.switches import tabs
from pages.widgets.text import plain
from pages.widgets.train import results
from pages.widgets.train.form import TAB_KEY, TABS, choose_model, model_options, start_training
from pages.widgets.train.live import live_training

_RUN_SEEN = "run seen on Train"


def render() -> None:
    desk = current_desk()
    if desk.training is not None:
        live_training(desk)
        return
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    with side, st.container(height=STAGE_HEIGHT, border=False, gap="xsmall"):
        architecture, button_place = choose_model(desk)
        if desk.training_error:
            st.error(plain(desk.training_error), icon=":material/error:")
        _turn_to_a_new_result(desk.run)
        first = TABS[0] if desk.run is None or desk.training_error else TABS[1]
        options, scores, curves, errors = tabs(TABS, TAB_KEY, first)
        with options:
            request = model_options(desk, architecture, bool(options.open))
        if button_place.button("Train", type="primary", disabled=request is None) and request:
            start_training(desk, request)
        for tab, show in (
            (scores, results.scores),
            (curves, results.curves),
            (errors, results.errors),
        ):
            with tab:
                if desk.run is None:
                    st.caption("Train a model, and its results appear here.")
                elif tab.open:
                    show(desk, desk.run)
    with picture:
        stage(desk, results.scene(desk))


def _turn_to_a_new_result(run: Run | None) -> None:
    """A training can end before the page has ever left the Model tab."""
    is_new = st.session_state.get(_RUN_SEEN, id(run)) != id(run)
    if is_new and st.session_state.get(TAB_KEY) == TABS[0]:
        del st.session_state[TAB_KEY]
    st.session_state[_RUN_SEEN] = id(run)
