"""Chooses, or lets the user paint, the signal to transform."""

import streamlit as st

from engine.errors import UserError
from engine.figures.scene import Selection
from engine.figures.spectrum.fourier import Signals, fourier_view, painted_signal, signal_columns
from engine.figures.spectrum.piece import Piece, View
from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.workspace.desk import Desk
from pages.widgets.side import steady
from pages.widgets.spectrum.solving import chosen_kind, solved
from pages.widgets.switches import choice, counter

_PAINTING = "is painting a signal"
_PAINTED = "Paint your own"


def fourier(desk: Desk, whole: Piece) -> View:
    signal = _chosen_signal(whole.graph)
    piece, spectrum = solved(desk, whole, chosen_kind())
    most = len(spectrum.values)
    usual = min(max(most // 5, 2), 32) if spectrum.is_complete else most
    count = counter("Frequencies", 1, most, usual, "spectrum/frequencies")
    recipe = (piece, spectrum, signal.tobytes(), count, is_painting())
    return steady(fourier_view, piece, spectrum, signal, count, is_painting(), recipe=recipe)


def is_painting() -> bool:
    return bool(st.session_state.get(_PAINTING))


def paint(graph: Graph, selection: Selection) -> None:
    """A click paints a node, and a second one wipes it."""
    _painted(graph).symmetric_difference_update(selection.nodes)


def _painted(graph: Graph) -> set[str]:
    member = graph.members and graph.members.ids
    return st.session_state.setdefault(f"painted signal/{graph.name}/{member}", set())


def _chosen_signal(graph: Graph) -> Floats:
    columns = {column.name: column for column in reversed(signal_columns(graph))}
    names = list(dict.fromkeys([*reversed(columns), _PAINTED]))
    left, right = st.columns(2, gap="xsmall", vertical_alignment="center")
    with left:
        chosen = choice("Signal", names, "spectrum/signal", label_visibility="collapsed")
    painting = st.session_state[_PAINTING] = chosen == _PAINTED
    if painting:
        painted = _painted(graph)
        if painted:
            right.button("Wipe all", on_click=painted.clear, icon=":material/ink_eraser:")
        else:
            right.markdown("Click nodes to paint them.")
        return painted_signal(graph, painted)
    signals = Signals.of(columns[chosen])
    if not signals.names:
        raise UserError("This column has no word in common use. Choose another.")
    if len(signals.names) == 1:
        return signals.values(0)
    with right:
        entry = choice("Entry", signals.names, "spectrum/entry", label_visibility="collapsed")
    return signals.values(signals.names.index(entry))
