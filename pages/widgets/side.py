"""The panel beside the canvas, and the slow results that it waits for."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from plotly import graph_objects as go
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.shelf import Shelf
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain

Result = TypeVar("Result")

QUICK_UP_TO_NODES = 600
"""On a graph of this size, the page itself does an eigen-solve or a forward pass."""
_SHELF = Shelf("background", room=8)
_STEADY = "steady results"


class _NotReadyError(Exception):
    """Ends the panel early. Its progress bar reruns the page when the job is done."""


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


def steady(function: Callable[..., Result], *arguments: Any, recipe: object = None) -> Result:
    """`function(*arguments)`, not redone for a click on a node that leaves the arguments alone.

    `recipe` stands in for arguments that are made anew on each run.
    """
    kept = st.session_state.setdefault(_STEADY, {})
    recipe = arguments if recipe is None else recipe
    if function not in kept or kept[function][0] != recipe:
        kept[function] = recipe, function(*arguments)
    result: Result = kept[function][1]
    return result


def awaited(
    desk: Desk,
    recipe: Hashable,
    label: str | None,
    function: Callable[..., Result],
    *arguments: Any,
) -> Result:
    """As `Shelf.fetch`, but it ends the `side_panel` that it is in until there is a result."""
    result = _SHELF.fetch(desk, recipe, label, function, *arguments)
    if result is None:
        raise _NotReadyError
    return result
