"""What surrounds every page: start-up, styling, and errors."""

from __future__ import annotations

import gc
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from engine.errors import UserError
from engine.locations import app_folder
from pages.widgets.state import shared_workers
from pages.widgets.text import plain

_ASSETS = app_folder() / "assets"
_SECONDS_TO_PAINT = 2
_painted = False
_models_wanted = threading.Event()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    workers = shared_workers()
    yield
    workers.close()


def page(name: str, title: str, *, default: bool = False) -> StreamlitPage:
    """The page that `pages/<name>.py` renders. It is imported only when someone opens it."""

    def render() -> None:
        # The first page of a cold server paints before torch is imported, if it can.
        if _painted or not default:
            wait_for_models()
        import_module(f"pages.{name}").render()

    # No icon: Streamlit would fetch it from Google's servers, as the tab's favicon.
    return st.Page(render, title=title, url_path=name, default=default)


def run_page(chosen: StreamlitPage) -> None:
    global _painted
    st.set_page_config(f"{chosen.title} · Hopscope", _ASSETS / "icon.svg", layout="wide")
    st.logo(_ASSETS / "logo.svg", size="large")
    st.html(_ASSETS / "app.css")
    chosen.run()
    _painted = True
    _models()


def wait_for_models() -> None:
    """Call before anything that imports torch: two threads that import it at once can deadlock."""
    _models_wanted.set()
    if not _models().done():
        # A toast, since a spinner would push the page down and remount its canvas.
        st.toast("Starting the engine…", icon=":material/hourglass_top:")
    _models().result()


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


@cache
def _models() -> Future[None]:
    return ThreadPoolExecutor(1).submit(_import_models)


def _import_models() -> None:
    # Importing holds the interpreter, which is still serving the first page its scripts.
    _models_wanted.wait(_SECONDS_TO_PAINT)
    import_module("engine.workspace.preload")
    # The server only does small, local work; the cores belong to the workers.
    import_module("torch").set_num_threads(1)
    # Streamlit collects garbage after every run, which takes 0.4 s if it has to walk torch.
    gc.freeze()
