"""The controls of the views that show matrices and eigenvectors."""

from typing import get_args

import streamlit as st

from engine.figures.spectrum import vectors
from engine.figures.spectrum.matrices import FORMULAS, Symbol, matrix_view
from engine.figures.spectrum.piece import Piece, View
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.side import steady
from pages.widgets.spectrum.solving import chosen_kind, solved
from pages.widgets.switches import counter, switch

_INDEX = "spectrum/vector"
_CHART = "eigenvalue chart"
_MOST_CLUSTERS = 16


def matrices(desk: Desk, whole: Piece) -> View:
    symbol = switch("Matrix", get_args(Symbol), "spectrum/matrix", labelled=True)
    kind = chosen_kind() if symbol == "L" else "plain"
    if symbol == "L":
        st.latex(FORMULAS[kind])
    return matrix_view(whole, whole.graph.node_row(desk.node or ""), symbol, kind)


def eigenvectors(desk: Desk, whole: Piece) -> View:
    piece, spectrum = solved(desk, whole, chosen_kind())
    chart = st.container()
    number = counter("Eigenvector", 1, len(spectrum.values), 2, _INDEX)
    view = steady(vectors.eigenvector_view, piece, spectrum, number - 1)
    key = f"{_CHART}/{number}"

    def take_click() -> None:
        for point in st.session_state[key].selection.points:
            st.session_state[_INDEX] = point["point_index"] + 1

    assert view.chart is not None
    with chart:
        show_chart(view.chart, key, on_select=take_click, selection_mode="points")
    return View(view.scene, None, view.note, view.verdict)


def layout(desk: Desk, whole: Piece) -> View:
    return steady(vectors.layout_view, *solved(desk, whole, chosen_kind()))


def cuts(desk: Desk, whole: Piece) -> View:
    method = switch("Cut", ("Fiedler", "Clusters"), "spectrum/cut", labelled=True)
    piece, spectrum = solved(desk, whole, chosen_kind())
    if method == "Fiedler":
        return steady(vectors.fiedler_view, piece, spectrum)
    usual = len(piece.classes.categories) if piece.classes else 3
    most = min(_MOST_CLUSTERS, len(spectrum.values))
    count = counter("Clusters", 2, most, usual, "spectrum/clusters")
    return steady(vectors.clusters_view, piece, spectrum, count)
