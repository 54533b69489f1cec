"""The panel of numbers beside the canvas. Its browser half is in assets/arithmetic/."""

from dataclasses import asdict

import streamlit as st

from engine.figures.messages.view import View
from engine.figures.palette import DIVERGING, SEQUENTIAL
from engine.figures.wire import encode
from pages.widgets.assets import assets_address, loader

_component = st.components.v2.component("hopscope_arithmetic", js=loader("arithmetic"))


def arithmetic_panel(view: View) -> None:
    data = {
        "panel": encode(view.panel),
        "note": view.note,
        "ramps": {"amount": asdict(SEQUENTIAL), "sign": asdict(DIVERGING)},
        "assets": assets_address(),
    }
    _component(key="arithmetic", height="stretch", data=data)
