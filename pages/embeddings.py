"""Where a model puts its nodes: in any layer, through training, and with depth."""

import streamlit as st

from engine.figures.clouds import with_elements
from pages.widgets.embeddings.depth import over_smoothing
from pages.widgets.embeddings.maps import layer_map, training_replay
from pages.widgets.embeddings.subject import Subject
from pages.widgets.side import side_panel
from pages.widgets.stage import desk_scene, member_picker, require_run, stage
from pages.widgets.state import current_desk
from pages.widgets.switches import switch

_COLUMNS = (1.35, 1)
"""The map needs more room than the other pages' controls."""
_VIEWS = {"Map": layer_map, "Training": training_replay, "Over-smoothing": over_smoothing}


def render() -> None:
    desk = current_desk()
    subject = Subject(desk, require_run(desk), desk.node or "")
    picture, side = st.columns(_COLUMNS, gap="medium")
    scene = with_elements(desk_scene(desk))
    with side_panel(side):
        name = switch("View", list(_VIEWS), "embeddings/view")
        member_picker(desk)
        scene = _VIEWS[name](subject, scene)
    with picture:
        # With nothing selected, the canvas would show another part of a large graph than the map.
        stage(desk, scene, needs_node=not (subject.is_whole or desk.bookmarks.selection.nodes))
