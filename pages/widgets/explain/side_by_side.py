"""Up to four methods on one layout, and how far they agree."""

from dataclasses import replace

import streamlit as st

from engine.errors import UserError
from engine.explain.checks.ranking import top_size
from engine.explain.declaration import EXPLAINERS
from engine.explain.result import Question
from engine.figures.explanations.charts import agreement_chart
from engine.figures.explanations.scenes import STRONGEST_IN_A_CROWD, Picture
from engine.figures.explanations.side_by_side import top_scenes
from pages.widgets.binding import bound
from pages.widgets.charts import show_chart
from pages.widgets.explain.badge import badge
from pages.widgets.explain.board import Board
from pages.widgets.explain.exports import exports
from pages.widgets.explain.question import by_family, class_row, current_question
from pages.widgets.jobs import GLANCE_SECONDS
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain

_MOST_METHODS = 4
_USUAL = ("occlusion", "gnnexplainer", "random")
_GAP_PIXELS = 8
_KEY = "explain/methods"


def compare_view(board: Board) -> None:
    questions = _questions(board)
    inquiry = board.inquiry
    inquiry.attend_to(questions)
    jobs = {EXPLAINERS[question.method].title: inquiry.explain(question) for question in questions}
    verdicts, pictures, answers = st.container(border=True, gap="xxsmall"), {}, []
    for title, job in jobs.items():
        with verdicts:
            explanation = board.outcome(job, f"{title}…", GLANCE_SECONDS / len(jobs))
            if explanation is None:
                continue
            pictures[title] = board.picture(explanation)
            if found := board.outcome(inquiry.check(explanation), f"Checking {title}…"):
                st.markdown(f"{badge(found.verdict)} {plain(title)}", help=plain(found.sentence))
            answers.append((pictures[title], found))
    if not pictures:
        return
    count = len(next(iter(pictures.values())).explanation.edge_rows)
    if count < 2:
        raise UserError("Methods are compared by their edges, and too few reach this prediction.")
    with st.container(horizontal=True, vertical_alignment="center"):
        top = st.slider("Top edges", 1, min(count, STRONGEST_IN_A_CROWD), top_size(count))
        exports(board.applied, answers)
    _grid(board, pictures, len(jobs), top)
    if len(pictures) > 1:
        merits = {title: picture.merits("edges") for title, picture in pictures.items()}
        show_chart(agreement_chart(merits, top), "explain/agreement")
        st.caption(f"Top edges in common. Two random choices would share {top / count:.0%}.")


def _questions(board: Board) -> list[Question]:
    desk, predictor, first = board.desk, board.applied.predictor, current_question(board)
    refusals = {one.name: one.refusal(predictor) for one in by_family() if one.scored}
    offered = [name for name, reason in refusals.items() if reason is None]
    if not offered:
        raise UserError(refusals[_USUAL[0]])
    wanted = dict.fromkeys((first.method, *(desk.bookmarks.methods_beside or _USUAL)))
    methods = [name for name in wanted if name in offered][:_MOST_METHODS] or offered[:1]

    def question_for(method: str) -> Question:
        return first if method == first.method else replace(first, method=method, options=())

    def choose(chosen: list[str]) -> None:
        if chosen:
            desk.ask(question_for(chosen[0]), tuple(chosen[1:] or chosen))

    st.multiselect(
        "Methods",
        offered,
        format_func=lambda name: EXPLAINERS[name].title,
        **bound(_KEY, methods, choose),
        max_selections=_MOST_METHODS,
        label_visibility="collapsed",
    )
    class_row(board, first)
    return [question_for(method) for method in methods]


def _grid(board: Board, pictures: dict[str, Picture], places: int, top: int) -> None:
    height = STAGE_HEIGHT if places <= 2 else (STAGE_HEIGHT - _GAP_PIXELS) // 2
    with board.place, st.container(gap="xsmall"):
        cells = [
            cell for _ in range(0, places, 2) for cell in st.columns(min(places, 2), gap="xsmall")
        ]
    for index, scene in enumerate(top_scenes(pictures, top)):
        with cells[index]:
            board.canvas(scene, f"beside/{index}", height)
