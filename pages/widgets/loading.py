"""Imports torch in the background, so that a cold server paints first."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module

import streamlit as st

_SECONDS_TO_PAINT = 2
_models_wanted = threading.Event()


def wait_for_models() -> None:
    """Call before anything that imports torch: two threads that import it at once can deadlock."""
    _models_wanted.set()
    if not models_loaded().done():
        # A toast, since a spinner would push the page down and remount its canvas.
        st.toast("Starting the engine…", icon=":material/hourglass_top:")
    models_loaded().result()


@cache
def models_loaded() -> Future[None]:
    return ThreadPoolExecutor(1).submit(_import_models)


def _import_models() -> None:
    # Importing holds the interpreter, which is still serving the first page its scripts.
    _models_wanted.wait(_SECONDS_TO_PAINT)
    import_module("engine.workspace.preload")
    # The server only does small, local work; the cores belong to the workers.
    import_module("torch").set_num_threads(1)
