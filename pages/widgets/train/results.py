"""How the current run did: scores, curves and errors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from engine.errors import UserError
from engine.figures import training as charts
from engine.figures.predictions import PART_NAMES, Predictions
from engine.figures.scene import Link, Scene, Selection
from engine.figures.standing import against_baselines
from engine.figures.tables import METRIC_TITLES, prediction_frame, score_frame, worst_errors
from engine.figures.text import chance
from engine.graphs.arrays import Floats
from engine.graphs.record import Part
from engine.graphs.table import Categories, Column, Numbers
from engine.graphs.writers import csv_bytes
from engine.training.missing_links import MissingLink, likeliest_links
from engine.training.run import Run
from engine.training.splits import rows_in
from engine.training.task import TASKS
from engine.workspace import archive
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.stage import desk_scene, member_picker
from pages.widgets.text import plain
from pages.widgets.train.form import model_title

_ENDS = ("node", "source", "target")


def scene(desk: Desk) -> Scene:
    """The predictions; for a link run, the likeliest links that the graph lacks."""
    picture, shown = desk_scene(desk), desk.shown
    links = tuple(
        Link(
            shown.node_row(one.source),
            shown.node_row(one.target),
            chance(one.probability),
            one.probability,
        )
        for one in _missing_links(desk.applied)
    )
    return replace(picture, links=links, links_title="likeliest missing link")


def scores(desk: Desk, run: Run) -> None:
    settings = run.settings
    _say_if_edited(desk, "scores")
    st.markdown(f"**{model_title(settings.model)}** · {plain(against_baselines(run))}")
    st.dataframe(score_frame(run, model_title(settings.model)), hide_index=True, row_height=30)
    sizes = ", ".join(
        f"{len(rows_in(run.split, part)):,} {PART_NAMES[part]}"
        for part in (Part.TRAIN, Part.VALIDATION, Part.TEST)
    )
    facts = f"Split: {sizes}."
    if run.history:
        facts += f" Kept epoch {run.best_epoch} of {len(run.history)};"
        facts += f" {run.seconds:.1f} s on {run.device}, seed {settings.seed}."
    st.caption(plain(" ".join([facts, *run.notes])))
    member_picker(desk)
    if links := _missing_links(desk.applied):
        st.caption("The likeliest missing links. Click one to find it.")
        _pickable(desk, pd.DataFrame(links), "train/links")
    _downloads(desk, run)


def curves(desk: Desk, run: Run) -> None:
    if not run.history:
        st.caption("This model was trained elsewhere, so there are no curves.")
        return
    show_chart(
        charts.curves(run.history, run.settings.task, run.objective, run.best_epoch), "train/curves"
    )
    st.caption(f"The dotted line marks epoch {run.best_epoch}, whose weights were kept.")


def errors(desk: Desk, run: Run) -> None:
    label = TASKS[run.settings.task].label(run.graph)
    if label is None:
        headline = METRIC_TITLES[next(iter(run.test or run.train), "modularity")]
        st.caption(f"This task has no label to get wrong. Its {headline} is under Scores.")
        return
    _say_if_edited(desk, "errors")
    frame = worst_errors(run.graph, _predictions(run), label)
    new_ids = desk.applied.new_ids if desk.applied else {}
    for end in frame.columns.intersection(_ENDS):
        frame[end] = [new_ids.get(one, one) for one in frame[end]]
    if frame.empty:
        st.caption("The model gets every labelled item right.")
    else:
        st.caption("The most confident errors, held-out ones first. Click one to select it.")
        _pickable(desk, frame, "train/errors")
    part = Part.TEST if run.test else Part.TRAIN
    rows = rows_in(run.split, part)
    _error_chart(run, label.take(rows), run.predictions[rows], f"On the {PART_NAMES[part]} part")


def _say_if_edited(desk: Desk, what: str) -> None:
    if desk.edited_graph is not None:
        st.info(f"The graph has changed since training. These {what} are from before.")


def _error_chart(run: Run, label: Column, predicted: Floats, caption: str) -> None:
    if isinstance(label, Categories):
        figure = charts.confusion_matrix(label.codes, predicted.argmax(axis=1), run.objective.names)
    elif isinstance(label, Numbers):
        figure = charts.predicted_against_true(label.values, predicted[:, 0])
    else:
        return
    st.caption(caption)
    show_chart(figure, "train/confusion")


def _pickable(desk: Desk, frame: pd.DataFrame, key: str) -> None:
    """A table of nodes, edges or graphs, where a click on any cell selects that row's item."""

    def picked() -> list[pd.Series]:
        return [
            frame.iloc[row] for row, _ in st.session_state[key].selection.cells if row < len(frame)
        ]

    def is_open(item: pd.Series) -> bool:
        members = desk.graph.members
        return "graph" not in item or (members is not None and item["graph"] in members.ids)

    def pick() -> None:
        for item in filter(is_open, picked()):
            if "graph" in item:
                desk.show_member(item["graph"])
            desk.select(Selection(tuple(item[end] for end in _ENDS if end in item)))

    shares = st.column_config.NumberColumn(format="percent")
    st.dataframe(
        frame,
        height=min(len(frame), 5) * 30 + 38,
        row_height=30,
        hide_index=True,
        column_config={"confidence": shares, "probability": shares},
        key=key,
        on_select=pick,
        selection_mode="single-cell",
    )
    if not all(map(is_open, picked())):
        st.caption("That graph is not part of what is open now.")


def _downloads(desk: Desk, run: Run) -> None:
    def predictions() -> bytes:
        label = TASKS[run.settings.task].label(run.graph)
        return csv_bytes(prediction_frame(run.graph, _predictions(run), label))

    with st.container(horizontal=True):
        for title, make, name in (
            ("Run file", partial(archive.to_bytes, desk.work), run.settings.model + archive.SUFFIX),
            ("Predictions", predictions, "predictions.csv"),
        ):
            st.download_button(title, make, name, icon=":material/download:", on_click="ignore")


def _predictions(run: Run) -> Predictions:
    return Predictions(run.settings.task, run.objective, run.predictions, run.split)


@lru_cache(maxsize=4)
def _missing_links(applied: AppliedRun | None) -> Sequence[MissingLink]:
    if applied is None or applied.run.settings.task != "link" or applied.graph.graph_count > 1:
        return ()
    try:
        return likeliest_links(applied.predictor, 15)
    except UserError:
        return ()  # The picture's caption says why.
