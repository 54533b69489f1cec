"""Puts the pages' controls and the animation where a link or a lesson wants them."""

from itertools import count

import streamlit as st

from engine.workspace.setups import Setup
from pages.widgets.switches import want_views

_serials = count()


def show_views(setup: Setup) -> None:
    """Call it once, when the setup is taken up: later runs keep what the user then chooses."""
    want_views(setup.page, setup.views)
    st.session_state["wanted step"] = (next(_serials), setup.step - 1) if setup.step else None
