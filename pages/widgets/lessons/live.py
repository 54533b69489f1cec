"""The app beside a lesson: the bare graph until the reader has guessed, and then a whole page."""

from dataclasses import replace
from importlib import import_module

import streamlit as st

from engine.errors import UserError
from engine.figures.predictions import label_scene
from engine.lessons.staging import put_on
from engine.lessons.statements import at_line
from engine.workspace.desk import Desk
from pages.widgets.canvas import graph_canvas
from pages.widgets.generate.subject import current_studio
from pages.widgets.graph.panels import Panel, go_to
from pages.widgets.jobs import ends_soon
from pages.widgets.lessons import experiments
from pages.widgets.lessons.sitting import Sitting
from pages.widgets.share.restore import show_views
from pages.widgets.stage import STAGE_HEIGHT


def take_up(sitting: Sitting, desk: Desk) -> None:
    """Collect the findings, and set the desk and the controls once for each case."""
    try:
        if ends_soon(sitting.job) if sitting.is_waiting else sitting.job.finished():
            sitting.findings = sitting.job.result()
    except UserError as error:
        sitting.failure = str(error)
    try:
        if sitting.staged != (sitting.case, sitting.is_live):
            _stage(sitting, desk)
    except UserError as error:
        sitting.failure = str(error)


def live_app(sitting: Sitting, desk: Desk) -> None:
    experiment = sitting.step.experiment
    if sitting.staged is None:
        return
    if not sitting.is_live:
        with at_line(sitting.step.file, sitting.step.line):
            scene = experiments.BARE_SCENES.get(experiment or "", label_scene)(desk.shown)
        scene = replace(scene, selection=desk.bookmarks.selection)
        graph_canvas(scene, key="bare stage", height=STAGE_HEIGHT, on_move=desk.move)
    elif experiment is not None:
        experiments.render(experiment, desk)
    else:
        import_module(f"pages.{sitting.case.setup.page}").render()


def _stage(sitting: Sitting, desk: Desk) -> None:
    case, sitting.staged = sitting.case, None
    with at_line(sitting.step.file, case.line), st.spinner("Setting the step up…"):
        put_on(desk, case, sitting.run if sitting.is_live else None)
    if sitting.findings and (generator := sitting.findings.generator_of(case)):
        current_studio().adopt(case.graph, generator)
    page = experiments.PAGE if sitting.step.experiment else case.setup.page
    show_views(replace(case.setup, page=page))
    if page == "graph":
        go_to(Panel.ABOUT)
    # The Messages page keeps its view in the address, where it would outlast the case.
    st.query_params.pop("view", None)
    sitting.staged = (case, sitting.is_live)
