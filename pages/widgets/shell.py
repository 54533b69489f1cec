"""What surrounds every page: start-up, styling, and errors."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from engine.errors import UserError
from engine.graphs.datasets import DATASETS
from engine.locations import app_folder
from engine.workspace.setups.setup import PAGES
from pages.widgets.loading import models_loaded, wait_for_models
from pages.widgets.share.bar import share_bar
from pages.widgets.share.follow import follow_link
from pages.widgets.state import current_desk, shared_workers
from pages.widgets.text import plain
from pages.widgets.visitors import require_sign_in, unsaved_notice

_ASSETS = app_folder() / "assets"
_IS_OPEN = "desk is open"


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    workers = shared_workers()
    # The first page would otherwise import these while the browser waits.
    import_module("pages.graph")
    list(DATASETS)
    yield
    workers.close()


def page(name: str, title: str, *, default: bool = False) -> StreamlitPage:
    """The page that `pages/<name>.py` renders. It is imported only when someone opens it."""

    def render() -> None:
        # The Graph page opens before torch is imported, and says itself when it needs it.
        if not default:
            wait_for_models()
        if st.query_params and name in PAGES:
            follow_link(name)
        _content(name)

    # No icon: Streamlit would fetch it from Google's servers, as the tab's favicon.
    return st.Page(render, title=title, url_path=name, default=default)


@st.fragment
def _content(name: str) -> None:
    """As a fragment, a click redraws neither the menu nor the frame, which saves a third."""
    unsaved_notice(current_desk())
    import_module(f"pages.{name}").render()


def run_page(chosen: StreamlitPage) -> None:
    st.set_page_config(f"{chosen.title} · Hopscope", _ASSETS / "icon.svg", layout="wide")
    st.logo(_ASSETS / "logo.svg", size="large")
    st.html(_ASSETS / "app.css")
    st.html(_ASSETS / "plain-charts.css")
    require_sign_in()
    _open_desk()
    share_bar(chosen.url_path or "graph")
    chosen.run()
    models_loaded()


def _open_desk() -> None:
    """A large graph takes seconds to read."""
    # It always takes a place: one that came and went would remount the canvas below it.
    place = st.empty()
    if not st.session_state.get(_IS_OPEN):
        with place, st.spinner("Opening your work…"):
            current_desk()
        st.session_state[_IS_OPEN] = True


def show_error(error: Exception) -> bool:
    """Streamlit has logged the error already; the user gets a sentence, never a traceback."""
    if isinstance(error, UserError):
        st.error(plain(str(error)), icon=":material/error:")
    else:
        st.error(
            "Something went wrong in Hopscope. Your work is saved: reload the page to go on. "
            "The server's log has the details.",
            icon=":material/error:",
        )
    return True
