"""Widgets that derive from an options record."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from engine.options import OptionSpec, Value


def option_widgets(
    specs: Iterable[OptionSpec],
    values: Mapping[str, Value],
    key: str,
    columns: int = 2,
    *,
    persist: bool = True,
) -> dict[str, Value]:
    """A widget for each option, in rows, starting from `values`. Gives what they hold now."""
    chosen = {}
    for index, spec in enumerate(specs):
        if index % columns == 0:
            row = st.columns(columns, vertical_alignment="bottom")
        with row[index % columns]:
            chosen[spec.name] = _widget(spec, values[spec.name], f"{key}/{spec.name}", persist)
    return chosen


def held_options(
    specs: Iterable[OptionSpec], values: Mapping[str, Value], key: str
) -> dict[str, Value]:
    """What `option_widgets` would give. Widgets out of sight would only slow the browser."""
    return {one.name: st.session_state.get(f"{key}/{one.name}", values[one.name]) for one in specs}


def _widget(spec: OptionSpec, value: Value, key: str, persist: bool) -> Value:
    shared: dict[str, Any] = {"key": key, "help": spec.help or None}
    shared["persist_state"] = "session" if persist else None
    if spec.choices:
        return st.selectbox(spec.label, spec.choices, spec.choices.index(str(value)), **shared)
    if spec.kind is bool:
        return st.toggle(spec.label, bool(value), **shared)
    low, high = (None if end is None else spec.kind(end) for end in (spec.low, spec.high))
    if spec.kind is int:
        return st.number_input(spec.label, low, high, int(value), **shared)
    number = float(value)
    step = 0.05 if high is not None and high <= 1 else abs(number) / 2 or 0.001
    return st.number_input(spec.label, low, high, number, step, "%g", **shared)
