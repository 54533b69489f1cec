"""The lesson's own column: where the reader is, the step's text, and the way on."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import streamlit as st

from engine.errors import UserError
from engine.lessons.catalogue import Entry, lessons
from engine.lessons.lesson import Step
from engine.lessons.staging import carry_over
from engine.workspace.desk import Desk
from pages.widgets.jobs import job_progress
from pages.widgets.lessons import prose
from pages.widgets.lessons.address import open_index, open_step
from pages.widgets.lessons.outcome import show_outcome
from pages.widgets.lessons.sitting import Phase, Sitting, steps_seen
from pages.widgets.shell import page
from pages.widgets.state import own_desk
from pages.widgets.text import plain


def lesson_column(sitting: Sitting, desk: Desk) -> None:
    step_heading(sitting.entry, sitting.steps, sitting.index)
    # A container for each phase, so that each starts scrolled to its top.
    with st.container(key=f"lesson-body-{sitting.index}-{sitting.phase.name}", gap="xsmall"):
        try:
            if sitting.phase == Phase.GUESS:
                _guess(sitting)
            elif sitting.phase == Phase.TRY:
                _try(sitting)
            elif sitting.findings is not None:
                show_outcome(sitting, sitting.findings, desk)
            if sitting.phase > Phase.GUESS:
                _cases(sitting)
        except UserError as error:
            st.error(plain(str(error)), icon=":material/error:")
    with st.container(key="lesson-foot", gap="xsmall"):
        # The slot is always there, so that a progress bar does not remount the buttons below it.
        with st.container(gap="xsmall"):
            _status(sitting, desk)
        _way_on(sitting, desk)


def step_heading(entry: Entry, steps: tuple[Step, ...], here: int) -> None:
    seen = steps_seen(entry)
    st.button(
        plain(entry.title),
        key="lesson-back",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=open_index,
    )
    with st.container(key="lesson-steps", horizontal=True, gap="xxsmall", wrap=False):
        for index in range(len(steps)):
            state = "here" if index == here else "seen" if index in seen else "ahead"
            st.button(
                f"Step {index + 1}",
                key=f"lesson-step-{state}-{index}",
                on_click=open_step,
                args=(entry, index),
                width="stretch",
            )
    st.subheader(plain(steps[here].title), anchor=False)


def _opening(sitting: Sitting) -> None:
    prose.paragraphs(sitting.step.opening)
    if sitting.step.formula:
        st.latex(sitting.step.formula)


def _guess(sitting: Sitting) -> None:
    _opening(sitting)
    prose.label("Guess")
    prose.paragraphs([sitting.step.question], "question")
    for place, choice in enumerate(sitting.step.choices):
        st.button(
            plain(choice.text),
            key=f"lesson-choice-{place}",
            on_click=sitting.answer,
            args=(choice,),
            width="stretch",
        )


def _try(sitting: Sitting) -> None:
    _opening(sitting)
    if sitting.step.question:
        prose.paragraphs([sitting.step.question], "question")
    if sitting.guess is not None:
        prose.answers([("open", "Your guess", sitting.guess.text)])
    if sitting.step.task:
        prose.label("Try it")
        prose.paragraphs(sitting.step.task, "task")


def _cases(sitting: Sitting) -> None:
    cases = sitting.step.cases
    if len(cases) < 2:
        return
    with st.container(key="lesson-cases", horizontal=True, gap="xxsmall"):
        for place, case in enumerate(cases):
            state = "shown" if case == sitting.case else "other"
            st.button(
                plain(case.label),
                key=f"lesson-case-{state}-{place}",
                on_click=sitting.show,
                args=(case,),
            )


def _status(sitting: Sitting, desk: Desk) -> None:
    if sitting.failure is not None:
        st.error(plain(sitting.failure), icon=":material/error:")
        st.button("Try again", on_click=sitting.retry, args=(desk,), icon=":material/refresh:")
    elif sitting.is_waiting:
        job_progress(sitting.job, "Training…" if sitting.case.trains else "Measuring…")


def _way_on(sitting: Sitting, desk: Desk) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if sitting.phase == Phase.GUESS:
            st.button("Skip the guess", type="tertiary", on_click=sitting.answer, args=(None,))
            return
        label, action = _next_move(sitting)
        st.button(label, type="primary", on_click=action, width="stretch")
        is_ready = sitting.is_live and sitting.staged is not None and desk.training is None
        if st.button("Keep exploring", type="tertiary", disabled=not is_ready):
            _keep_exploring(sitting, desk)


def _next_move(sitting: Sitting) -> tuple[str, Callable[[], None]]:
    step, entry = sitting.step, sitting.entry
    if sitting.phase == Phase.TRY and (step.outcome or step.choices or step.chart):
        return "See what happened", sitting.reveal
    if sitting.index + 1 < len(sitting.steps):
        return "Next step", partial(open_step, entry, sitting.index + 1)
    if following := dict(pairwise(lessons())).get(entry):
        return "Next lesson", partial(open_step, following)
    return "All lessons", open_index


def _keep_exploring(sitting: Sitting, desk: Desk) -> None:
    carry_over(desk, own_desk())
    name = sitting.case.setup.page
    st.switch_page(page(name, name.capitalize(), default=name == "graph"))
