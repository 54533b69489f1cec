"""Chooses the method, the class and the rival class. The desk keeps them across a refresh."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from engine.explain.declaration import EXPLAINERS, Explainer
from engine.explain.result import Question
from engine.options import LARGEST_SEED
from pages.widgets.binding import bound
from pages.widgets.explain.board import Board
from pages.widgets.forms import option_widgets
from pages.widgets.stage import member_picker
from pages.widgets.text import plain

FIRST_METHOD = "integrated-gradients"
_FAMILIES = ("gradient", "perturbation", "surrogate", "decomposition", "generation", "baseline")


def by_family() -> list[Explainer[Any]]:
    return sorted(EXPLAINERS, key=lambda explainer: _FAMILIES.index(explainer.family))


def current_question(board: Board) -> Question:
    """What was asked last, now of the selected target. Classes are chosen for one target only."""
    last, names = board.desk.bookmarks.question, board.applied.run.objective.names
    if last is None or last.method not in EXPLAINERS:
        return Question(board.target, FIRST_METHOD)
    if last.target == board.target and {last.class_name, last.versus} <= {None, *names}:
        return last
    return replace(last, target=board.target, class_name=None, versus=None)


def method_row(board: Board, question: Question) -> None:
    predictor = board.applied.predictor

    def describe(name: str) -> str:
        explainer = EXPLAINERS[name]
        kind = "unavailable" if explainer.refusal(predictor) else explainer.family
        return f"{explainer.title} · {kind}"

    _choice(
        "Method",
        [explainer.name for explainer in by_family()],
        question.method,
        lambda method: _ask(board, replace(question, method=method, options=())),
        format_func=describe,
    )
    with st.popover("", icon=":material/tune:", help="The method’s options"):
        _options(board, question)


def class_row(board: Board, question: Question) -> None:
    objective = board.applied.run.objective
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        member_picker(board.desk)
        if objective.kind == "regression":
            return
        likeliest = int(board.applied.predictor.predict(board.target).argmax())
        explained = question.class_name or objective.names[likeliest]
        _choice(
            "Why",
            objective.names,
            explained,
            lambda name: _ask(board, replace(question, class_name=name, versus=None)),
            format_func=lambda name: f"Why {name}",
        )
        if len(objective.names) > 2:
            _choice(
                "and not",
                [None, *(name for name in objective.names if name != explained)],
                None if question.versus == explained else question.versus,
                lambda name: _ask(board, replace(question, class_name=explained, versus=name)),
                format_func=lambda name: f"and not {'any other' if name is None else name}",
                placeholder="and not any other",
            )


def _options(board: Board, question: Question) -> None:
    explainer = EXPLAINERS[question.method]
    st.caption(plain(explainer.summary), width=340)
    defaults = vars(explainer.options())
    # The desk holds the options, so other options get other widgets.
    specs, key = explainer.options.specs().values(), f"explain/{explainer.name}/{question.options}"
    with st.form(key, border=False, width=340):
        chosen = option_widgets(specs, defaults | dict(question.options), key, persist=False)
        seed = st.number_input("Seed", 0, LARGEST_SEED, question.seed)
        if st.form_submit_button("Explain"):
            changed = tuple(
                (name, value) for name, value in chosen.items() if value != defaults[name]
            )
            _ask(board, replace(question, seed=seed, options=changed))
            st.rerun()


def _ask(board: Board, question: Question) -> None:
    board.desk.ask(question, board.desk.bookmarks.methods_beside)


def _choice(
    label: str, options: Sequence[Any], value: Any, choose: Callable[[Any], None], **look: Any
) -> None:
    """A select box that always shows `value`, which the desk holds."""
    look["label_visibility"] = "collapsed"
    st.selectbox(label, options, **bound(f"explain/{label}", value, choose), **look)
