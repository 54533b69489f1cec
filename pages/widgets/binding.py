"""Widgets that show a value which the page holds, and not the widget."""

from collections.abc import Callable
from itertools import count
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_KEYS = "widget keys"
_serials = count()


def bound(name: str, value: object, choose: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and pass the user's choice to `choose`."""
    keys = st.session_state.setdefault(_KEYS, {})
    key, told = keys.get(name, (name, value))
    if st.session_state.get(key, value) != value:
        # A new widget: a slow browser still sends the old value, which would count as a choice.
        key = f"{name}/{next(_serials)}"
    keys[name] = key, value
    # To repeat what the browser was last told would cost three redraws. A whole run does repeat
    # it, since the one before may have been cut short.
    run = get_script_run_ctx()
    if told != value or key not in st.session_state or not (run and run.fragment_ids_this_run):
        st.session_state[key] = value

    def on_change() -> None:
        # Streamlit also calls back for the widget that was replaced.
        if keys[name][0] == key:
            choose(st.session_state[key])

    return {"key": key, "on_change": on_change}
