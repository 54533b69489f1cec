"""Across the data set: what drives each class, and which method does best."""

from typing import Any

import numpy as np
import streamlit as st

from engine.errors import UserError
from engine.explain.declaration import EXPLAINERS
from engine.explain.result import Question
from engine.explain.survey.drivers import METHOD, Motif, drivers, sight
from engine.explain.survey.leaderboard import (
    ALWAYS_RANKED,
    attempts,
    leaderboard_targets,
    quick_methods,
    standings,
)
from engine.explain.targets import sample_targets
from engine.figures.explanations.survey import features_chart, leaderboard_frame
from engine.figures.overview.thumbnail import thumbnail
from engine.graphs.writers.spreadsheet import csv_bytes
from engine.workspace.inquiry import portions
from engine.workspace.subject import selection_of
from pages.widgets.charts import show_chart
from pages.widgets.explain.board import Board
from pages.widgets.explain.question import by_family
from pages.widgets.jobs import GLANCE_SECONDS, job_progress
from pages.widgets.switches import switch
from pages.widgets.text import plain

_MOST_TARGETS = 2000
_MOTIFS_SHOWN = 3
_MOTIF_EDGE_PIXELS = 32


def data_set_view(board: Board) -> None:
    if reason := EXPLAINERS[METHOD].refusal(board.applied.predictor):
        raise UserError(reason)
    if switch("Survey", ("What drives a class", "Leaderboard"), "explain/survey") == "Leaderboard":
        _leaderboard(board)
    else:
        _drivers(board)
    _draw_target(board)


def _drivers(board: Board) -> None:
    usual = 60, 3 if board.desk.graph.molecular else 6
    count, size = board.inquiry.survey_settings.get("drivers", usual)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        count = st.number_input("Predictions", 1, _MOST_TARGETS, count)
        size = st.number_input("Edges in a motif", 1, 12, size)
        if st.button("Survey") or "drivers" not in board.inquiry.surveys:
            targets = sample_targets(board.applied.predictor, count, np.random.default_rng(0))
            calls = [(some, size) for some in portions(targets)]
            board.inquiry.survey("drivers", (count, size), sight, calls)
    by_class = {one.class_name: one for one in drivers(_results(board, "drivers"))}
    if not by_class:
        return
    name = st.selectbox(
        "Class",
        list(by_class),
        format_func=lambda one: f"{one} · {by_class[one].targets} predictions",
        label_visibility="collapsed",
    )
    found = by_class[name]
    if found.features:
        show_chart(features_chart(found), "explain/drivers")
    for index, column in enumerate(st.columns(_MOTIFS_SHOWN, gap="xsmall")[: len(found.motifs)]):
        with column:
            _motif_card(board, found.motifs[index], found.targets, index)
    st.caption(
        "By integrated gradients, on predictions drawn at random. A motif is the connected piece "
        "that argues most for a prediction. Click a count to see an example."
    )


def _motif_card(board: Board, motif: Motif, among: int, index: int) -> None:
    def show() -> None:
        if motif.found_at.graph is not None:
            board.desk.show_member(motif.found_at.graph)
        board.desk.select(selection_of(board.desk, motif.found_at))

    st.image(thumbnail(motif.example, _MOTIF_EDGE_PIXELS), width="stretch")
    st.button(f"{motif.count} of {among}", f"explain/motif/{index}", on_click=show, width="stretch")


def _leaderboard(board: Board) -> None:
    predictor = board.applied.predictor
    usable = [one for one in by_family() if one.scored and not one.refusal(predictor)]
    usual = 10, [name for name in quick_methods(predictor) if name != ALWAYS_RANKED]
    count, methods = board.inquiry.survey_settings.get("leaderboard", usual)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        count = st.number_input("Predictions", 1, _MOST_TARGETS, count)
        with st.popover("Methods"):
            methods = st.pills(
                "Methods to rank. Those left out at first are slow.",
                [one.name for one in usable if one.name != ALWAYS_RANKED],
                selection_mode="multi",
                default=methods,
                width=380,
            )
        if st.button("Rank") or "leaderboard" not in board.inquiry.surveys:
            shares = portions(leaderboard_targets(predictor, count))
            calls = [(method, some) for some in shares for method in (ALWAYS_RANKED, *methods)]
            board.inquiry.survey("leaderboard", (count, methods), attempts, calls)
    if not (rows := standings(_results(board, "leaderboard"))):
        return
    frame = leaderboard_frame(rows)
    look = frame.drop(columns="Targets").style.format(precision=2, na_rep="")
    st.dataframe(look, hide_index=True, height=38 + 27 * min(len(rows), 13), row_height=27)
    failures = " ".join(f"{row.method}: {row.failure}" for row in rows if row.failure)
    st.caption(
        "Means for each method’s top edges, the best first. Fidelity+ is the fall in the "
        "prediction without them (high is good), fidelity− the fall with them alone (low is good). "
        f"`distance` knows nothing of the model. {plain(failures)}"
    )
    st.download_button("Leaderboard (CSV)", csv_bytes(frame), "leaderboard.csv", on_click="ignore")


def _results(board: Board, survey: str) -> list[Any]:
    """All of them or, after a cancel, those so far."""
    batch = board.inquiry.surveys[survey]
    if not batch.finished():
        job_progress(batch, "Explaining many predictions…")
        return []
    if batch.error:
        raise batch.error
    if batch.progress < 1:
        st.caption(f"Partial result: stopped at {batch.progress:.0%}.")
    return [result for portion in batch.results for result in portion or ()]


def _draw_target(board: Board) -> None:
    job = board.inquiry.explain(Question(board.target, METHOD))
    if explanation := board.outcome(job, "Explaining the example…", GLANCE_SECONDS):
        board.draw(board.picture(explanation).scene())
