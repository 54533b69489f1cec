"""Options as sliders, for trying values out while a preview follows."""

import streamlit as st

from engine.options import Options, OptionSpec, Value


def option_sliders(options: Options, key: str) -> dict[str, Value]:
    specs = options.specs().values()
    common = [spec for spec in specs if not spec.rare]
    chosen = _grid(common, options, key)
    if rare := [spec for spec in specs if spec.rare]:
        with st.expander("More options", type="compact"):
            chosen |= _grid(rare, options, key)
    return chosen


def _grid(specs: list[OptionSpec], options: Options, key: str) -> dict[str, Value]:
    chosen = {}
    for first in range(0, len(specs), 2):
        pair = specs[first : first + 2]
        for spec, column in zip(pair, st.columns(len(pair), gap="medium"), strict=True):
            with column:
                chosen[spec.name] = _slider(spec, getattr(options, spec.name), f"{key}/{spec.name}")
    return chosen


def _slider(spec: OptionSpec, value: Value, key: str) -> Value:
    hint = spec.help or None
    if spec.choices:
        start = spec.choices.index(str(value))
        return st.selectbox(spec.label, spec.choices, start, key=key, help=hint)
    low, high = spec.kind(spec.low), spec.kind(spec.high)
    slid: Value = st.slider(spec.label, low, high, spec.kind(value), key=key, help=hint)
    return slid
