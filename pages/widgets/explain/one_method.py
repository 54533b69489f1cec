"""One method's scores, and the evidence for its verdict."""

import streamlit as st

from engine.errors import UserError
from engine.explain.checks.evidence import Assessment
from engine.explain.declaration import EXPLAINERS
from engine.figures.explanations.charts import curves_chart, fit_chart
from engine.figures.explanations.names import part_title
from engine.figures.explanations.playback import curve_scene, forming_scene
from engine.figures.explanations.scenes import Picture
from engine.figures.explanations.tables import parts_with_scores, score_frame, walk_frame
from engine.figures.explanations.wording import method_notes, repeat_lines, trial_lines
from pages.widgets.charts import show_chart
from pages.widgets.explain.badge import badge
from pages.widgets.explain.board import Board
from pages.widgets.explain.exports import exports
from pages.widgets.explain.question import class_row, current_question, method_row
from pages.widgets.explain.score_table import score_table
from pages.widgets.jobs import GLANCE_SECONDS
from pages.widgets.switches import switch
from pages.widgets.text import plain

_MOST_ROWS = 500


def scores_view(board: Board) -> None:
    picture, assessment = _answer(board, draws=True)
    if picture is None:
        return
    explanation = picture.explanation
    parts = {part_title(picture.graph, part): part for part in parts_with_scores(explanation)}
    extras = [*["Walks"] * bool(explanation.walks), *["Fit"] * bool(explanation.fit)]
    if parts:
        chosen = switch("Scores of", [*parts, *extras], f"explain/part/{explanation.scored[0]}")
        if chosen in parts:
            frame = score_frame(picture, parts[chosen], _MOST_ROWS, assessment)
            score_table(frame, explanation.signed)
        elif explanation.fit:
            show_chart(fit_chart(explanation.fit), "explain/fit")
        else:
            score_table(walk_frame(picture), signed=True)
    sign = " Red argues for it, and blue against." if explanation.signed else ""
    opening = [f"Scores for {explanation.quantity}.{sign}"] * bool(parts)
    st.caption(plain(" ".join([*opening, *method_notes(explanation, picture.objective)])))


def verdict_view(board: Board) -> None:
    picture, assessment = _answer(board, draws=False)
    if picture is None:
        return
    if assessment is None or not assessment.trials:
        _draw_forming(board, picture)
        return
    ordered = sorted(assessment.trials, key=lambda trial: trial.part != assessment.part)
    trials = {part_title(picture.graph, trial.part): trial for trial in ordered}
    with st.container(horizontal=True, gap="xsmall"):
        title = switch("Test of", list(trials), "explain/trial")
        inserting = switch("Play", ("Delete", "Keep"), "explain/curve") == "Keep"
    trial = trials[title]
    board.draw(curve_scene(picture, trial, inserting))
    show_chart(curves_chart(trial, picture.objective, title.lower()), "explain/curves")
    lines = [*trial_lines(trial, picture.objective), *repeat_lines(assessment)]
    st.markdown("  \n".join(f":small[**{heading}:** {plain(text)}]" for heading, text in lines))


def _draw_forming(board: Board, picture: Picture) -> None:
    (board.draw if picture.explanation.scored else board.draw_apart)(forming_scene(picture))


def _answer(board: Board, draws: bool) -> tuple[Picture | None, Assessment | None]:
    """The question's controls and the verdict's badge; and both results, once they are there."""
    question, inquiry = current_question(board), board.inquiry
    explainer = EXPLAINERS[question.method]
    inquiry.attend_to([question])
    # Asked first, so that a worker computes while the controls are laid out.
    reason = explainer.refusal(board.applied.predictor)
    job = None if reason else inquiry.explain(question)
    row = st.container(horizontal=True, gap="xsmall")
    with row:
        method_row(board, question)
    class_row(board, question)
    if job is None:
        raise UserError(reason)
    with st.container(border=True, gap="xsmall"):
        explanation = board.outcome(job, f"{explainer.title}…", GLANCE_SECONDS)
        if explanation is None:
            return None, None
        picture = board.picture(explanation)
        if draws:
            _draw_forming(board, picture)
        assessment = board.outcome(inquiry.check(explanation), "Checking it against chance…")
        if assessment is not None:
            st.markdown(f"{badge(assessment.verdict)} {plain(assessment.sentence)}")
            if assessment.caveat:
                st.caption(f":material/warning: {plain(assessment.caveat)}")
    with row:
        exports(board.applied, [(picture, assessment)])
    return picture, assessment
