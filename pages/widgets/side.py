"""The panel beside the canvas, and the slow results that it waits for."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from plotly import graph_objects as go
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.workspace.desk import Desk
from engine.workspace.workers import Job
from pages.widgets.charts import show_chart
from pages.widgets.jobs import job_progress
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain

Result = TypeVar("Result")

QUICK_UP_TO_NODES = 600
"""On a graph of this size, the page itself does an eigen-solve or a forward pass."""
_KEPT_RESULTS = 8
_PATIENCE_SECONDS = 0.6


class _NotReadyError(Exception):
    """Ends the panel early. The progress bar reruns the page when the job is done."""


@contextmanager
def side_panel(column: DeltaGenerator) -> Iterator[None]:
    """The controls beside the canvas. If they must wait, or fail, the canvas is still drawn."""
    with column, st.container(height=STAGE_HEIGHT, border=False, gap="xsmall"):
        try:
            yield
        except UserError as error:
            st.info(plain(str(error)), icon=":material/info:")
        except _NotReadyError:
            pass


def show_findings(chart: go.Figure | None, key: str, verdict: str, note: str) -> None:
    if chart is not None:
        show_chart(chart, key)
    if verdict:
        st.markdown(plain(verdict))
    st.caption(plain(note))


def awaited(
    desk: Desk,
    recipe: Hashable,
    label: str | None,
    function: Callable[..., Result],
    *arguments: Any,
) -> Result:
    """`function(*arguments, report)`, once for each recipe. Call it within a `side_panel`.

    With a label for its progress bar it runs in a worker, and without one in the page.
    """
    kept: dict[Hashable, Any] = st.session_state.setdefault("background", {})
    key = (function, recipe)
    if key not in kept:
        _make_room(kept)
        if label is None:
            kept[key] = function(*arguments, report=lambda _share: None)
        else:
            kept[key] = desk.workers.start(function, *arguments)
    outcome = kept[key] = kept.pop(key)
    if not isinstance(outcome, Job):
        return outcome
    if not outcome.finished(_PATIENCE_SECONDS):
        job_progress(outcome, label or "")
        raise _NotReadyError
    try:
        return outcome.result()
    except UserError:
        st.button("Try again", on_click=kept.pop, args=(key, None), icon=":material/refresh:")
        raise


def _make_room(kept: dict[Hashable, Any]) -> None:
    """Nobody waits any longer for a job that is still running."""
    for age, key in enumerate(reversed(list(kept)), start=1):
        outcome = kept[key]
        if isinstance(outcome, Job) and not outcome.finished():
            kept.pop(key).cancel()
        elif age >= _KEPT_RESULTS:
            del kept[key]
