"""Short lessons beside the live app: guess, try it, see what happened."""

import streamlit as st

from engine.errors import UserError
from engine.lessons.lesson import Step
from engine.lessons.reading import read_steps
from engine.locations import app_folder
from engine.workspace.setups.graphs import absent_dataset
from pages.widgets.downloads import download_agreed
from pages.widgets.lessons.address import addressed_lesson, addressed_step
from pages.widgets.lessons.column import lesson_column, step_heading
from pages.widgets.lessons.index import lesson_index
from pages.widgets.lessons.live import live_app, take_up
from pages.widgets.lessons.sitting import Sitting
from pages.widgets.state import scratch_desk
from pages.widgets.text import plain

_COLUMNS = (1, 3.05)


def render() -> None:
    st.html(app_folder() / "assets" / "lessons-page.css")
    try:
        entry = addressed_lesson()
        steps = read_steps(entry.path) if entry else ()
        index = addressed_step(len(steps)) if entry else 0
    except UserError as error:
        st.error(plain(str(error)), icon=":material/error:")
        entry = None
    if entry is None:
        lesson_index()
        return
    text, app = st.columns(_COLUMNS, gap="medium")
    with app:
        has_data = _has_its_data(steps[index])
    if not has_data:
        Sitting.end()
        with text, st.container(key="lesson", gap="xsmall"):
            step_heading(entry, steps, index)
        return
    with scratch_desk() as desk:
        sitting = Sitting.at(entry, steps, index, desk)
        with text, st.container(key="lesson", gap="xsmall"):
            take_up(sitting, desk)
            lesson_column(sitting, desk)
        with app, st.container(key="beside-text"):
            live_app(sitting, desk)


def _has_its_data(step: Step) -> bool:
    """Or may download it. All the cases are measured at the start, so all count."""
    absent = (absent_dataset(case.setup.source) for case in step.cases)
    return all(download_agreed(dataset, "This step") for dataset in absent if dataset)
