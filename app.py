"""Hopscope's navigation. Start it with `hopscope`, or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.widgets.assets import asset_routes
from pages.widgets.shell import lifespan, page, run_page, show_error
from pages.widgets.visitors import VisitorCookie


def main() -> None:
    groups = {
        "Build": [
            page("graph", "Graph", default=True),
            page("train", "Train"),
            page("compare", "Compare"),
        ],
        "Look inside": [
            page("messages", "Messages"),
            page("attention", "Attention"),
            page("spectrum", "Spectrum"),
            page("embeddings", "Embeddings"),
        ],
        "Explain": [
            page("explain", "Explain"),
            page("generate", "Generate"),
        ],
        "Learn": [
            page("lessons", "Lessons"),
        ],
    }
    run_page(st.navigation(groups, position="top"))


app = st.App(
    main,
    routes=asset_routes(),
    middleware=[Middleware(VisitorCookie)],
    lifespan=lifespan,
    on_script_error=show_error,
)
