"""Controls whose choice lasts across pages, and gives way when it is no longer on offer."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

Option = TypeVar("Option", bound=str)

_LABEL_PIXELS = 62
_MOST_AT_FULL_SIZE = 6


def switch(label: str, options: Sequence[Option], key: str, labelled: bool = False) -> Option:
    """A row of buttons of which one is always chosen, at first the first."""
    kept = st.session_state.get(key)
    widget = _widget(key, options, kept if kept in options else options[0])
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if labelled:
            st.caption(label, width=_LABEL_PIXELS)
        chosen = st.segmented_control(
            label,
            options,
            required=True,
            key=widget,
            on_change=_keep,
            args=(key, widget),
            label_visibility="collapsed",
            width="content" if labelled else "stretch",
            size="small" if labelled or len(options) > _MOST_AT_FULL_SIZE else "medium",
        )
    return chosen or options[0]


def numbered(label: str, count: int, key: str) -> int:
    """A switch among 1 to `count`, which gives the position from 0."""
    if count == 1:
        return 0
    return int(switch(label, [str(one + 1) for one in range(count)], key, labelled=True)) - 1


def counter(label: str, low: int, high: int, usual: int, key: str) -> int:
    """A slider of whole numbers, left out where there is nothing to choose."""
    if high <= low:
        return high
    widget = _widget(key, (low, high), min(max(st.session_state.get(key, usual), low), high))
    return st.slider(label, low, high, key=widget, on_change=_keep, args=(key, widget))


def _widget(key: str, offer: object, value: object) -> str:
    # The browser would hold on to a stale choice, so each offer has a widget of its own.
    widget = f"{key}/{offer}"
    st.session_state[widget] = value
    return widget


def _keep(key: str, widget: str) -> None:
    st.session_state[key] = st.session_state[widget]
