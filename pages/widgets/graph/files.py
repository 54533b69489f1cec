"""Opening an uploaded file or pasted text, after a preview of what was understood."""

from collections.abc import Hashable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.graphs.readers import Choices, Reading, Upload
from engine.workspace import archive
from engine.workspace.candidates import file_job, saved_file_job
from engine.workspace.desk import Desk
from pages.widgets.graph.choices import Corrections, choice_widgets, layout_hint
from pages.widgets.graph.panels import refusable
from pages.widgets.graph.preview import (
    PREVIEW_HEIGHT,
    decision_row,
    has_failed,
    offer,
    opening_buttons,
    prepare,
    preview_canvas,
    show_opened,
)
from pages.widgets.graph.report import REPORT_HEIGHT, show_report
from pages.widgets.graph.uploads import kept_uploader

_FORMATS = (
    "Edge lists, adjacency matrices, triples and hyperedge tables (CSV, TSV, text, xlsx); GraphML, "
    "GEXF, GML, Pajek, DOT, Matrix Market, SIF, JSON, npz, a zipped TU data set; SMILES tables "
    "and SDF; saved .hopscope files."
)
_NODE_TABLE = "A row for each node: its id, then its label and features."
_EXAMPLES = {
    "Edge list": "source,target,weight\nAda,Ben,2\nBen,Cleo,1\nCleo,Ada,1\nCleo,Dev,3",
    "Matrix": "0 1 1 0\n1 0 1 0\n1 1 0 1\n0 0 1 0",
    "SMILES": "CN1C=NC2=C1C(=O)N(C)C(=O)N2C",
    "DOT": "digraph { a -> b -> c; a -> c; c -> d }",
}
_PASTED = "graph/pasted"


def file_chooser(desk: Desk, picture: DeltaGenerator) -> None:
    left, right = st.container(key="graph-uploads").columns(2)
    with left:
        file = kept_uploader("Graph file", "graph/file", _FORMATS)
    with right:
        nodes = kept_uploader("Node table (optional)", "graph/nodes", _NODE_TABLE)
    if file is None:
        st.caption(f"{_FORMATS} You see what was understood before anything is opened.")
        offer(desk, picture, None, own=True)
        return
    upload = Upload(file.name, file.getvalue())
    if upload.suffix == archive.SUFFIX:
        _saved_file(desk, picture, upload, file.file_id)
    else:
        node_upload = None if nodes is None else Upload(nodes.name, nodes.getvalue())
        _read(desk, picture, upload, node_upload, (file.file_id, nodes and nodes.file_id))


def paste_chooser(desk: Desk, picture: DeltaGenerator) -> None:
    text = st.text_area(
        "Edges, a matrix, DOT or JSON, or one SMILES a line",
        key=_PASTED,
        height=150,
        placeholder="Ada Ben\nBen Cleo\nCleo Ada",
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        # A click anywhere sends the text, so the button needs no action of its own.
        st.button("Preview")
        st.caption("or try", width="content")
        for name, example in _EXAMPLES.items():
            st.button(
                name, type="tertiary", on_click=st.session_state.update, args=({_PASTED: example},)
            )
    if text.strip():
        _read(desk, picture, Upload.from_text(text), None, text)
    else:
        offer(desk, picture, None, own=True)


def _read(
    desk: Desk, picture: DeltaGenerator, file: Upload, nodes: Upload | None, identity: Hashable
) -> None:
    corrections = Corrections.of(identity)
    asked = corrections.asked
    label = f"Reading {file.name}…"
    candidate = prepare(desk, (identity, asked), label, file_job, file, nodes, asked)
    reading: Reading | None = candidate.reading if candidate else None
    if reading is not None:
        corrections.understood, corrections.offered = reading.choices, reading.offered
    if candidate is None or reading is None:
        offer(desk, picture, None, own=True)
    else:
        with picture:
            preview_canvas(candidate.shown, height=PREVIEW_HEIGHT - REPORT_HEIGHT)
            show_report(reading)
            opening_buttons(desk, candidate.graph, own=True)
    if corrections.understood != Choices():
        choice_widgets(corrections)
    elif has_failed():
        layout_hint(corrections)


def _saved_file(desk: Desk, picture: DeltaGenerator, file: Upload, identity: str) -> None:
    @refusable
    def open_it() -> None:
        desk.open_entry(desk.library.upload(file.name, file.content))
        show_opened(desk)

    candidate = prepare(desk, identity, f"Reading {file.name}…", saved_file_job, file)
    if candidate is None:
        offer(desk, picture, None, own=True)
        return
    about = archive.read_about(file.content, file.name)
    st.text(f"A saved {about.kind}: {about.title} ({about.summary})")
    with picture:
        preview_canvas(candidate.shown)
        decision_row(candidate.graph).button("Open", type="primary", on_click=open_it)
