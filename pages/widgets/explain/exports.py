"""Downloads. Each file is made only when its button is clicked."""

from collections.abc import Callable, Sequence

import streamlit as st

from engine.explain.checks.evidence import Assessment
from engine.figures.explanations.report import Provenance, html_report
from engine.figures.explanations.scenes import Picture
from engine.figures.explanations.tables import export_frame
from engine.graphs.writers.spreadsheet import csv_bytes
from engine.workspace import archive
from engine.workspace.applied import AppliedRun

_RUN_FILE, _GRAPH_FILE = f"run{archive.SUFFIX}", f"graph{archive.SUFFIX}"


def exports(applied: AppliedRun, answers: Sequence[tuple[Picture, Assessment | None]]) -> None:
    def report() -> bytes:
        data = ("--data", _GRAPH_FILE) if applied.is_edited else ()
        provenance = Provenance(archive.fingerprint(applied.graph), _RUN_FILE, data)
        return html_report(applied.run, answers, provenance)

    pictures = [picture for picture, _ in answers]
    with st.popover("Export", icon=":material/download:", disabled=not answers):
        _download("Scores (CSV)", "scores.csv", lambda: csv_bytes(export_frame(pictures)))
        _download("Report (HTML)", "explanation.html", report)
        st.caption("The report’s command runs on:")
        _download("The trained run", _RUN_FILE, lambda: archive.to_bytes(applied.run))
        if applied.is_edited:
            _download("The edited graph", _GRAPH_FILE, lambda: archive.to_bytes(applied.graph))


def _download(label: str, name: str, make: Callable[[], bytes]) -> None:
    st.download_button(label, make, name, on_click="ignore", width="stretch")
