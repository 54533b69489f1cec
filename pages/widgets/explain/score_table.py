"""A table of scores, each tinted as it is on the canvas."""

import pandas as pd
import streamlit as st

from engine.figures.palette import DIVERGING, SEQUENTIAL, largest_magnitude

_ROW_PIXELS = 29
_DEEPEST_TINT = 150


def score_table(frame: pd.DataFrame, signed: bool, rows: int = 8) -> None:
    limit = largest_magnitude([frame["Score"].to_numpy()])
    against, towards = (DIVERGING.light[0], DIVERGING.light[-1])

    def tint(score: float) -> str:
        hue = (towards if score > 0 else against) if signed else SEQUENTIAL.light[2]
        return f"background-color: {hue}{round(_DEEPEST_TINT * abs(score) / limit):02x}"

    look = frame.style.map(tint, subset="Score").format(f"{{:{'+' * signed}.3g}}", subset="Score")
    if "Spread" in frame:
        look = look.format("± {:.2g}", subset="Spread")
    height = 38 + _ROW_PIXELS * min(rows, len(frame))
    st.dataframe(look, hide_index=True, height=height, row_height=_ROW_PIXELS)
