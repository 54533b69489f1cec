"""The account of reading a file: what was merged, missing or left out, and its first rows."""

import pandas as pd
import streamlit as st

from engine.graphs.readers import Reading
from engine.graphs.writers import csv_bytes
from pages.widgets.text import plain

REPORT_HEIGHT = 232
_BODY_HEIGHT = REPORT_HEIGHT - 70


def show_report(reading: Reading) -> None:
    tables = {"First rows": reading.preview, "Node table": reading.node_preview}
    frames = {title: frame for title, frame in tables.items() if frame is not None}
    report_tab, *table_tabs = st.tabs(["Report", *frames])
    with report_tab, st.container(height=_BODY_HEIGHT, border=False, gap="xsmall"):
        _findings(reading)
    for tab, frame in zip(table_tabs, frames.values(), strict=True):
        tab.dataframe(frame.rename_axis("line"), height=_BODY_HEIGHT, row_height=26, placeholder="")


def _findings(reading: Reading) -> None:
    report = reading.report
    rejected = [
        (one.file, one.unit, line, one.reason) for one in report.rejected for line in one.lines
    ]
    counts = {
        "Duplicates merged": report.merged,
        "Self-loops": report.self_loops,
        "Isolated nodes": report.isolated,
        "Missing values": sum(report.missing.values()),
        "Rows rejected": len(rejected),
    }
    badges = [
        f":{'orange' if count else 'gray'}-badge[{title}: {count:,}]"
        for title, count in counts.items()
    ]
    st.markdown(" ".join([f":blue-badge[{reading.format}]", *badges]))
    if reading.graph.notes:
        st.caption("\n".join(f"- {plain(note)}" for note in reading.graph.notes))
    if rejected:
        st.download_button(
            "List the rejected rows",
            lambda: csv_bytes(pd.DataFrame(rejected, columns=["file", "unit", "number", "reason"])),
            "rejected-rows.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
