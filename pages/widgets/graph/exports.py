"""Downloading the current graph. A file is only written when its button is pressed."""

from functools import partial

import streamlit as st

from engine.graphs.record import Graph
from engine.graphs.writers import Format, export_graph, obstacle
from engine.graphs.writers.formats import export_name
from pages.widgets.text import plain


def export_buttons(graph: Graph) -> None:
    reasons = {file_format: obstacle(graph, file_format) for file_format in Format}
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for file_format, reason in reasons.items():
            st.download_button(
                file_format.value,
                partial(_content, graph, file_format),
                export_name(graph, file_format),
                "application/octet-stream",
                help=reason,
                disabled=reason is not None,
                on_click="ignore",
                icon=":material/download:",
                width="stretch",
            )
    if reason := next(filter(None, reasons.values()), None):
        st.caption(plain(reason))
    elif graph.members is not None:
        st.caption("Only JSON also keeps the values of the graph as a whole, such as its label.")


def _content(graph: Graph, file_format: Format) -> bytes:
    return export_graph(graph, file_format).content
