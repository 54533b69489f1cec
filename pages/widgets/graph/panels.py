"""Which panel is on show, and the refusals that appear at its top."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import ParamSpec

import streamlit as st

from engine.errors import UserError
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain

PANEL_KEY = "panel"
PANEL_HEIGHT = STAGE_HEIGHT - 54
"""What the row of tabs leaves."""
_REFUSAL = "graph/refusal"

Arguments = ParamSpec("Arguments")


class Panel(StrEnum):
    ABOUT = "About"
    GALLERY = "Gallery"
    OPEN = "Open"
    DRAW = "Draw"
    TRANSFORM = "Transform"
    SAVED = "Saved"


def go_to(panel: Panel) -> None:
    """For callbacks, which run before the tabs are made."""
    st.session_state[PANEL_KEY] = panel.value


def refusable(action: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """A callback whose refusal shows in the panel, and leaves the page standing."""

    @wraps(action)
    def attempt(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        try:
            action(*arguments, **named)
        except UserError as error:
            st.session_state[_REFUSAL] = str(error)

    return attempt


def show_refusal() -> None:
    # The slot is always there, so that a message does not remount the widgets below it.
    slot = st.empty()
    if message := st.session_state.pop(_REFUSAL, None):
        slot.error(plain(message), icon=":material/error:")
