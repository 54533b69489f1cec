"""Slow results that a page waits for, and keeps so that none is made twice."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from engine.errors import UserError
from engine.workspace.desk import Desk
from engine.workspace.workers import Job
from pages.widgets.jobs import ends_soon, job_progress
from pages.widgets.text import plain

Result = TypeVar("Result")


@dataclass(frozen=True)
class Shelf:
    """One visitor's latest `room` results, under a key of their session."""

    key: str
    room: int

    def fetch(
        self,
        desk: Desk,
        recipe: Hashable,
        label: str | None,
        function: Callable[..., Result],
        *arguments: Any,
    ) -> Result | None:
        """`function(*arguments, report)`, once for each recipe; until then its progress or failure.

        With a label for its progress bar it runs in a worker, and without one in the page.
        """
        kept, key = self._kept, (function, recipe)
        if key not in kept:
            self._keep_only(self.room - 1)
            if label is None:
                kept[key] = function(*arguments, report=lambda _share: None)
            else:
                kept[key] = desk.workers.start(function, *arguments)
        outcome = kept[key] = kept.pop(key)
        if not isinstance(outcome, Job):
            return outcome
        with st.container():
            if not ends_soon(outcome):
                job_progress(outcome, plain(label or ""))
                return None
            try:
                return outcome.result()
            except UserError as error:
                st.error(plain(str(error)), icon=":material/error:")
                st.button(
                    "Try again", on_click=kept.pop, args=(key, None), icon=":material/refresh:"
                )
        return None

    def has_failed(self) -> bool:
        """Of the job that was last asked for."""
        future = next(reversed(self._kept.values())).future
        return bool(future.done() and not future.cancelled() and future.exception())

    def clear(self) -> None:
        self._keep_only(0)

    @property
    def _kept(self) -> dict[Hashable, Any]:
        return st.session_state.setdefault(self.key, {})

    def _keep_only(self, count: int) -> None:
        """The newest finished ones. Nobody waits any longer for a job that is still running."""
        kept = self._kept
        for age, key in enumerate(reversed(list(kept))):
            outcome = kept[key]
            if isinstance(outcome, Job) and not outcome.finished():
                kept.pop(key).cancel()
            elif age >= count:
                del kept[key]
