"""The Share and Present buttons, at the top right of every page."""

import streamlit as st

from engine.locations import app_folder
from engine.workspace.setups.setup import PAGES
from pages.widgets.share.panel import share_panel

_PRESENTING = "presenting"
_PANEL_PIXELS = 560


def is_presenting() -> bool:
    return bool(st.session_state.get(_PRESENTING))


def share_bar(page: str) -> None:
    presenting = is_presenting()
    with st.container(key="share-bar", horizontal=True, gap="xsmall", width="content"):
        if presenting:
            st.html(app_folder() / "assets" / "presenting.css")
        elif page in PAGES:
            _share_menu(page)
        st.button(
            "Stop presenting" if presenting else "Present",
            icon=":material/close_fullscreen:" if presenting else ":material/co_present:",
            type="tertiary",
            on_click=st.session_state.update,
            args=({_PRESENTING: not presenting},),
        )


@st.fragment
def _share_menu(page: str) -> None:
    menu = st.popover(
        "Share", icon=":material/share:", type="tertiary", key="share", on_change="rerun"
    )
    if menu.open:
        with menu, st.container(width=_PANEL_PIXELS, gap="xsmall"):
            share_panel(page)
