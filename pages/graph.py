"""Choose, load or draw a graph."""

from pages.widgets.jobs import training_progress
from pages.widgets.stage import desk_scene, stage
from pages.widgets.state import current_desk


def render() -> None:
    desk = current_desk()
    stage(desk, desk_scene(desk))
    if desk.training:
        training_progress(desk)
