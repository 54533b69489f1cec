"""The controls of the demonstrations that lessons have and no page has."""

from collections.abc import Callable

import streamlit as st

from engine.errors import UserError
from engine.figures.predictions import label_scene
from engine.figures.scene import Scene
from engine.figures.spectrum.piece import View
from engine.graphs.record import Graph
from engine.lessons.experiments.aggregators import aggregators_view, senders_scene
from engine.lessons.experiments.colours import colours_view
from engine.lessons.experiments.convolution import KERNELS, convolution_view, image_scene
from engine.lessons.experiments.order import READERS, Listing, order_view
from engine.workspace.desk import Desk
from pages.widgets.canvas import Editor
from pages.widgets.side import show_findings, side_panel
from pages.widgets.stage import STAGE_COLUMNS, member_picker, stage
from pages.widgets.switches import counter, switch

PAGE = "experiment"
BARE_SCENES: dict[str, Callable[[Graph], Scene]] = {
    "convolution": image_scene,
    "aggregators": senders_scene,
}
_SHUFFLES = 20
_DRAWN_ON = ("aggregators", "colours")


def render(name: str, desk: Desk) -> None:
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    scene, history = label_scene(desk.shown), desk.history
    with side_panel(side), st.container(key="lesson-experiment", gap="xsmall"):
        view = _VIEWS[name](desk)
        scene = view.scene
        show_findings(view.chart, f"{PAGE}/{name}", view.verdict, view.note)
    editor = Editor(desk.edit, desk.undo, desk.redo, history.can_undo, history.can_redo)
    with picture:
        stage(
            desk,
            scene,
            needs_node=name not in _DRAWN_ON,
            editor=editor if name in _DRAWN_ON else None,
        )


def _convolution(desk: Desk) -> View:
    kernel = switch("Kernel", list(KERNELS), f"{PAGE}/kernel", labelled=True)
    places = switch("Slots", ("In place", "Shuffled"), f"{PAGE}/slots", labelled=True)
    member_picker(desk)
    row = desk.shown.node_row(desk.node or "")
    return convolution_view(desk.shown, row, kernel, places == "Shuffled")


def _order(desk: Desk) -> View:
    if desk.run is None:
        raise UserError("This experiment needs a model. Add model=gcn to the lesson's link.")
    reader = switch("Model", READERS, f"{PAGE}/reader", labelled=True)
    shuffle = counter("Shuffle (0 is the first order)", 0, _SHUFFLES, 0, f"{PAGE}/shuffle")
    return order_view(Listing(desk.run, shuffle), reader, desk.node or "")


def _colours(desk: Desk) -> View:
    start = switch("Start", ("All alike", "One marked"), f"{PAGE}/start", labelled=True)
    is_marked = start == "One marked" and desk.node is not None
    return colours_view(desk.shown, desk.shown.node_row(desk.node or "") if is_marked else None)


_VIEWS: dict[str, Callable[[Desk], View]] = {
    "convolution": _convolution,
    "order": _order,
    "aggregators": lambda desk: aggregators_view(desk.shown),
    "colours": _colours,
}
