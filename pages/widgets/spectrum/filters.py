"""The filter designer, a trained model's filter, and the Lanczos approximation."""

from typing import get_args

import streamlit as st

from engine.errors import UserError
from engine.figures.excerpt import too_large
from engine.figures.spectrum.filters import design_view, lanczos_view, learned_job, learned_view
from engine.figures.spectrum.piece import Piece, View
from engine.spectral import filters
from engine.tracing.filters import is_filter
from engine.workspace.desk import Desk
from pages.widgets.side import QUICK_UP_TO_NODES, awaited
from pages.widgets.spectrum.solving import solved
from pages.widgets.switches import amount, counter, numbered, switch

_POLYNOMIAL = {"θ₀": 1.0, "θ₁": -1.0, "θ₂": 0.25, "θ₃": 0.0}


def filtering(desk: Desk, whole: Piece) -> View:
    designers = {"Heat": _heat, "Polynomial": _polynomial, "Chebyshev": _chebyshev}
    name = switch("Filter", [*designers, "Learned"], "spectrum/filter", labelled=True)
    row = whole.graph.node_row(desk.node or "")
    if name == "Learned":
        return _learned(desk, row)
    design = designers[name]()
    return design_view(whole, row, design, solved(desk, whole, "normalised")[1])


def lanczos(desk: Desk, whole: Piece) -> View:
    power = counter("Steps of diffusion", 2, 30, 20, "spectrum/power")
    return lanczos_view(whole, whole.graph.node_row(desk.node or ""), power)


def _heat() -> filters.Design:
    st.latex(r"g(\lambda) = e^{-t\lambda}")
    return filters.heat_filter(
        amount("Time t", 0.25, filters.LONGEST_TIME, 3.0, 0.25, "spectrum/time")
    )


def _polynomial() -> filters.Design:
    st.latex(r"g(\lambda) = \theta_0 + \theta_1 \lambda + \theta_2 \lambda^2 + \theta_3 \lambda^3")
    coefficients = []
    columns = st.columns(len(_POLYNOMIAL))
    for power, (name, usual) in enumerate(_POLYNOMIAL.items()):
        with columns[power]:
            coefficients.append(amount(name, -3.0, 3.0, usual, 0.05, f"spectrum/theta{power}"))
    return filters.polynomial_filter(coefficients)


def _chebyshev() -> filters.Design:
    shapes = {shape.capitalize(): shape for shape in get_args(filters.Shape)}
    shape = shapes[switch("Shape", list(shapes), "spectrum/shape", labelled=True)]
    left, right = st.columns(2)
    with left:
        frequency = amount("Frequency", 0.05, 1.95, 0.5, 0.05, "spectrum/frequency")
    with right:
        degree = counter("Degree", 1, 24, 6, "spectrum/degree")
    return filters.chebyshev_filter(shape, frequency, degree)


def _learned(desk: Desk, row: int) -> View:
    run, graph = desk.run, desk.shown
    if run is None or not is_filter(run.settings):
        raise UserError(
            "Train ChebNet, the spectral filter, LanczosNet, a continuous network or a GCN on "
            "the Train page to see the filter that it learns."
        )
    layer = numbered("Layer", int(run.settings.options["depth"]), "spectrum/layer")
    is_local = desk.applied is not None and desk.applied.predictor.reach is not None
    is_quick = not too_large(graph) if is_local else graph.node_count <= QUICK_UP_TO_NODES
    label = None if is_quick else "Reading the filter…"
    recipe = (desk.applied, desk.member, layer, row)
    learned = awaited(desk, recipe, label, learned_job, run, graph, layer, row)
    return learned_view(graph, run, layer, row, learned)
