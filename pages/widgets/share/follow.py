"""Opens the state that the page's address describes."""

from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.workspace.desk import Desk
from engine.workspace.setups import Setup, set_up
from engine.workspace.setups.apply import open_copy
from engine.workspace.setups.graphs import absent_dataset, graph_job
from pages.widgets.downloads import download_agreed
from pages.widgets.jobs import training_progress
from pages.widgets.loading import wait_for_models
from pages.widgets.share.restore import show_views
from pages.widgets.shelf import Shelf
from pages.widgets.state import current_desk
from pages.widgets.text import plain

_OPENING = "link being opened"
_LOADED = Shelf("graph of the link", room=1)


@dataclass
class _Opening:
    query: str
    is_set_up: bool = False


def follow_link(page: str) -> None:
    """Ends the script until the state is there, so that nobody sees another model's numbers."""
    given = st.query_params
    query = urlencode([(name, value) for name in given for value in given.get_all(name)])
    try:
        setup = Setup.from_query(query, page, strict=False)
        if setup == Setup(page):
            return
        wait_for_models()
        if _OPENING not in st.session_state or st.session_state[_OPENING].query != query:
            st.session_state[_OPENING] = _Opening(query)
        with _centred():
            if not _advance(current_desk(), setup, st.session_state[_OPENING]):
                _offer_to_leave()
    except UserError as error:
        with _centred():
            st.error(plain(f"This link cannot be opened. {error}"), icon=":material/link_off:")
            _offer_to_leave()
    show_views(setup)
    _leave()
    st.rerun()


def _centred() -> DeltaGenerator:
    return st.container(horizontal_alignment="center").container(width=560)


def _offer_to_leave() -> NoReturn:
    st.button("Go on without the link", on_click=_leave, args=(current_desk(),), type="tertiary")
    st.stop()


def _advance(desk: Desk, setup: Setup, opening: _Opening) -> bool:
    if not opening.is_set_up:
        if (graph := _graph(desk, setup)) is None:
            return False
        set_up(desk, setup, graph)
        opening.is_set_up = True
    if setup.training is None:
        return True
    if desk.training is not None:
        training_progress(desk)
        return False
    if desk.training_error:
        raise UserError(desk.training_error)
    return True


def _graph(desk: Desk, setup: Setup) -> Graph | None:
    """The link's copy, else what it spells out, else the desk's own; None until that is there."""
    source = setup.source
    if open_copy(desk, setup) or source is None:
        return desk.graph
    if (absent := absent_dataset(source)) and not download_agreed(absent, "This link"):
        return None
    recipe = (source, setup.transform)
    return _LOADED.fetch(desk, recipe, "Opening the link…", graph_job, *recipe)


def _leave(giving_up_at: Desk | None = None) -> None:
    """Take the query off the address, so that a refresh keeps what the user does next."""
    opening: _Opening | None = st.session_state.pop(_OPENING, None)
    _LOADED.clear()
    if opening and opening.is_set_up and giving_up_at:
        giving_up_at.cancel_training()
    st.query_params.clear()
