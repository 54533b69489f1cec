"""Shows a Plotly figure without its toolbar, and in larger type during a presentation."""

from typing import Any

import streamlit as st
from plotly import graph_objects as go

from pages.widgets.share.bar import is_presenting

_USUAL_PIXELS = 12
_MOST_LARGE_TICKS = 20
"""More would print over each other."""
_PRESENTING_SCALE = 1.35
"""As --hopscope-type-scale in assets/presenting.css."""


def show_chart(figure: go.Figure, key: str, **options: Any) -> None:
    """`options` are those of `st.plotly_chart`."""
    if is_presenting():
        figure = _in_larger_type(figure)
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def _in_larger_type(figure: go.Figure) -> go.Figure:
    """Streamlit's template sizes each kind of text by itself, so none follows the layout's font."""
    larger = go.Figure(figure)
    layout = larger.layout
    fonts = [layout.font, layout.legend.font, layout.hoverlabel.font]
    axes = [layout.xaxis, layout.yaxis, *larger.select_xaxes(), *larger.select_yaxes()]
    for axis in {axis.plotly_name: axis for axis in axes}.values():
        fonts.append(axis.title.font)
        if axis.tickvals is None or len(axis.tickvals) <= _MOST_LARGE_TICKS:
            fonts.append(axis.tickfont)
    fonts += [note.font for note in layout.annotations]
    fonts += [trace.textfont for trace in larger.data if "textfont" in trace]
    fonts += [trace.colorbar.tickfont for trace in larger.data if "colorbar" in trace]
    for font in fonts:
        font.size = round(_PRESENTING_SCALE * (font.size or _USUAL_PIXELS))
    return larger
