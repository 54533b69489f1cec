"""Controls that choose what a page shows.

A choice lasts across pages, gives way when it is no longer on offer, travels in a link, and can be
set by a lesson. Its key is "<page>/<name>", and engine/lessons/controls.py lists the names.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st
from streamlit.elements.lib.mutable_tab_container import TabContainer

from pages.widgets.binding import bound

Option = TypeVar("Option", bound=str)
Number = TypeVar("Number", int, float)

_LABEL_PIXELS = 62
_MOST_AT_FULL_SIZE = 6
_WANTED = "views wanted"
_SHOWN = "views shown"


def switch(
    label: str,
    options: Sequence[Option],
    key: str,
    labelled: bool = False,
    usual: Option | None = None,
) -> Option:
    """A row of buttons of which one is always chosen, at first `usual` or else the first."""
    usual = usual or options[0]
    widget = _widget(key, options, _kept_option(key, options, usual), usual)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if labelled:
            st.caption(label, width=_LABEL_PIXELS)
        chosen = st.segmented_control(
            label,
            options,
            required=True,
            label_visibility="collapsed",
            width="content" if labelled else "stretch",
            size="small" if labelled or len(options) > _MOST_AT_FULL_SIZE else "medium",
            **widget,
        )
    return chosen or usual


def numbered(label: str, most: int, key: str) -> int:
    """A switch among 1 to `most`, which gives the position from 0."""
    if most == 1:
        return 0
    return int(switch(label, [str(one + 1) for one in range(most)], key, labelled=True)) - 1


def choice(
    label: str,
    options: Sequence[Option],
    key: str,
    usual: Option | None = None,
    format_func: Callable[[Option], str] = str,
    **look: Any,
) -> Option:
    """A select box, at first on `usual` or else on the first option."""
    usual = usual or options[0]
    widget = _widget(key, hash(tuple(options)), _kept_option(key, options, usual), usual)
    return st.selectbox(label, options, format_func=format_func, **widget, **look)


def counter(label: str, low: int, high: int, usual: int, key: str) -> int:
    """A slider of whole numbers, left out where there is nothing to choose."""
    if high <= low:
        return high
    widget = _widget(key, (low, high), _kept_number(key, low, high, usual), usual)
    return st.slider(label, low, high, **widget)


def amount(label: str, low: float, high: float, usual: float, step: float, key: str) -> float:
    low, high, usual = float(low), float(high), float(usual)
    widget = _widget(key, (low, high), _kept_number(key, low, high, usual), usual)
    return st.slider(label, low, high, step=float(step), format="%g", **widget)


def tabs(titles: Sequence[str], key: str, usual: str) -> Sequence[TabContainer]:
    """Unlike the other controls they start afresh after any run that did not draw them."""
    shown = st.session_state[key] = _kept_option(key, titles, usual)
    _record(key, shown, usual)
    return st.tabs(titles, key=key, on_change="rerun")


def want_views(page: str, views: Mapping[str, str]) -> None:
    """Put a page's controls on these values, and its other controls back on their usual ones."""
    for key in [key for key in st.session_state.get(_SHOWN, ()) if key.startswith(f"{page}/")]:
        st.session_state.pop(key, None)
    st.session_state[_WANTED] = {f"{page}/{name}": value for name, value in views.items()}


def unusual_views(page: str) -> dict[str, str]:
    """The controls of a page that were last seen off their usual values, by name."""
    return {
        key.removeprefix(f"{page}/"): value
        for key, value in st.session_state.get(_SHOWN, {}).items()
        if key.startswith(f"{page}/") and value is not None and key in st.session_state
    }


def _kept(key: str) -> Any:
    # Only a control takes up a wanted value, so a link can write nothing else into the session.
    if key in st.session_state.get(_WANTED, ()):
        st.session_state[key] = st.session_state[_WANTED].pop(key)
    return st.session_state.get(key)


def _kept_option(key: str, options: Sequence[Option], usual: Option) -> Option:
    kept = str(_kept(key)).casefold()
    exact = [one for one in options if one == st.session_state.get(key)]
    return next(iter(exact or [one for one in options if one.casefold() == kept]), usual)


def _kept_number(key: str, low: Number, high: Number, usual: Number) -> Number:
    number = usual
    with suppress(TypeError, ValueError):
        number = type(usual)(_kept(key))
    return min(high, max(low, number))


def _widget(key: str, offer: object, value: object, usual: object) -> dict[str, Any]:
    # The browser would hold on to a stale choice, so each offer has a widget of its own.
    _record(key, value, usual)
    return bound(f"{key}/{offer}", value, lambda chosen: st.session_state.update({key: chosen}))


def _record(key: str, value: object, usual: object) -> None:
    st.session_state.setdefault(_SHOWN, {})[key] = None if value == usual else str(value)
