"""The model in one line: how it did, whether the graph has changed since, and how to train."""

import streamlit as st

from engine.errors import UserError
from engine.figures.predictions import Predictions
from engine.figures.tables import METRIC_TITLES, prediction_frame, say_score
from engine.graphs.derived import Degree
from engine.graphs.writers import csv_bytes
from engine.graphs.writers.formats import file_stem
from engine.workspace.applied import AppliedRun
from engine.workspace.candidates import first_training
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from pages.widgets.jobs import training_progress
from pages.widgets.stage import predictions_of
from pages.widgets.text import plain

_WITHOUT_LABELS = {
    "cluster": "With no labels, it will look for clusters.",
    "link": "With no labels, it will predict missing links.",
}


def current_predictions(desk: Desk) -> Predictions | None:
    """For every item of the desk's graph; None without a model that fits it."""
    try:
        return None if desk.applied is None else predictions_of(desk.applied)
    except UserError:
        return None


def model_strip(desk: Desk) -> None:
    with st.container(border=True, gap="xsmall", key="graph-model"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if desk.training is not None:
                training_progress(desk)
                st.button("Cancel", on_click=desk.cancel_training, type="tertiary")
            elif desk.applied is None:
                _untrained(desk)
            else:
                _trained(desk, desk.applied)
        if desk.training_error:
            st.error(plain(desk.training_error), icon=":material/error:")


def _untrained(desk: Desk) -> None:
    request = first_training(desk.graph)
    if request is None:
        _say("No model yet", "It needs labels or edges to learn from.")
        return
    _say("No model yet", _WITHOUT_LABELS.get(request.task or "", "Train one to see predictions."))
    st.button(
        "Train", on_click=desk.train, args=(request,), type="primary", icon=":material/play_arrow:"
    )


def _trained(desk: Desk, applied: AppliedRun) -> None:
    run, predictions = applied.run, current_predictions(desk)
    model = run.settings.model.upper()
    if predictions is None:
        _say(f"{model} no longer fits", "Retrain it, or undo the change.")
    elif applied.is_edited:
        recomputed = "; degree features are recomputed" if _uses_degree(applied) else ""
        _say(f"{model}, frozen weights", f"Predictions follow your edits{recomputed}.")
    else:
        scores = [
            f"Test {_in_sentence(METRIC_TITLES[metric])} {say_score(metric, value)}"
            for metric, value in run.test.items()
        ]
        _say(f"{model}, trained", next(iter(scores), "Too few labels to hold any out for a test."))
    if applied.is_edited and (request := _retraining(desk, applied)):
        st.button("Retrain", on_click=desk.train, args=(request,), type="primary")
    if predictions is not None:
        _download(applied, predictions)


def _retraining(desk: Desk, applied: AppliedRun) -> TrainingRequest | None:
    """The same settings again, unless labels have come or gone and call for another task."""
    from engine.training.task import TASKS

    task = applied.run.settings.task
    now, before = first_training(desk.graph), first_training(applied.run.graph)
    was_for_want_of_labels = now and before and before.task == task != now.task
    if was_for_want_of_labels or TASKS[task].refusal(desk.graph):
        return now
    return TrainingRequest.to_repeat(applied.run)


def _download(applied: AppliedRun, predictions: Predictions) -> None:
    graph = applied.graph
    label = graph.label_of("node" if predictions.task == "cluster" else predictions.task)

    def content() -> bytes:
        return csv_bytes(prediction_frame(graph, predictions, label))

    st.download_button(
        "CSV" if applied.is_edited else "Predictions",
        content,
        f"{file_stem(graph.name)}-predictions.csv",
        "text/csv",
        key="graph/predictions",
        help="Download every prediction as CSV, those for unlabelled items too.",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _uses_degree(applied: AppliedRun) -> bool:
    return isinstance(applied.run.encoding.derived, Degree)


def _in_sentence(title: str) -> str:
    return title if title.isupper() else title[0].lower() + title[1:]


def _say(headline: str, detail: str) -> None:
    st.markdown(f"**{plain(headline)}**  \n:small[:gray[{plain(detail)}]]", width="stretch")
