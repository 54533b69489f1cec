"""Where a model with attention looks: by node, head and layer, and as it trained."""

import streamlit as st

from engine.errors import UserError
from engine.figures.attention.subject import Subject
from engine.figures.scene import Scene
from engine.tracing.attention import attends
from engine.training.predictor import Predictor
from engine.workspace.desk import Desk
from pages.widgets.attention.controls import chosen_view
from pages.widgets.attention.offer import offer_gat
from pages.widgets.side import show_findings, side_panel
from pages.widgets.stage import STAGE_COLUMNS, desk_scene, member_picker, stage
from pages.widgets.state import current_desk
from pages.widgets.switches import switch

_VIEWS = ("Node", "Heads", "Graph", "Layers", "Training", "Matrix")


def render() -> None:
    desk = current_desk()
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    scene = desk_scene(desk)
    with side_panel(side):
        if desk.applied is None or desk.node is None or not attends(desk.applied.predictor):
            offer_gat(desk)
        else:
            scene = _panel(desk, desk.applied.predictor, desk.node, scene)
    with picture:
        stage(desk, scene, needs_node=True)


def _panel(desk: Desk, predictor: Predictor, node: str, scene: Scene) -> Scene:
    if reason := predictor.why_no_messages:
        raise UserError(reason)
    name = switch("View", _VIEWS, "attention/view")
    member_picker(desk)
    view = chosen_view(Subject.of(predictor, desk.member, node), name)
    show_findings(view.chart, f"attention/{name}", view.verdict, view.note)
    return view.on(scene)
