"""The panel of numbers beside the canvas. Its browser half is in assets/arithmetic/."""

from dataclasses import asdict

import streamlit as st

from engine.figures.messages.view import View
from engine.figures.palette import DIVERGING, SEQUENTIAL
from engine.figures.wire import encode

_LOADER = """
export default async (host) => {
  const address = new URL(`${host.data.assets}/arithmetic/mount.js`, location.href);
  return (await import(address)).mount(host);
};
"""
_component = st.components.v2.component("hopscope_arithmetic", js=_LOADER)


def arithmetic_panel(view: View) -> None:
    base = st.get_option("server.baseUrlPath").strip("/")
    data = {
        "panel": encode(view.panel),
        "note": view.note,
        "ramps": {"amount": asdict(SEQUENTIAL), "sign": asdict(DIVERGING)},
        "assets": f"/{base}/hopscope-assets" if base else "/hopscope-assets",
    }
    _component(key="arithmetic", height="stretch", data=data)
