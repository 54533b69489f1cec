"""Shows a Plotly figure without its toolbar."""

import streamlit as st
from plotly import graph_objects as go


def show_chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
