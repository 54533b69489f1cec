"""What all views of the Explain page share: the target, the canvas, and waiting for jobs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.explain.result import Explanation
from engine.figures.explanations.scenes import Picture
from engine.figures.scene import Scene, Selection
from engine.training.target import Target
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from engine.workspace.inquiry import Inquiry
from engine.workspace.subject import selected_target, selection_of
from engine.workspace.workers import Job
from pages.widgets.canvas import graph_canvas
from pages.widgets.jobs import job_progress
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain

Result = TypeVar("Result")


@dataclass
class Board:
    desk: Desk
    applied: AppliedRun
    place: DeltaGenerator
    """The column for the canvas."""
    is_drawn: bool = False

    @cached_property
    def target(self) -> Target:
        return selected_target(self.desk, self.applied.run.settings.task)

    @cached_property
    def inquiry(self) -> Inquiry:
        assert self.desk.inquiry is not None
        return self.desk.inquiry

    def picture(self, explanation: Explanation) -> Picture:
        return Picture(self.desk.shown, self.applied.run.objective, explanation)

    def draw(self, scene: Scene, on_select: Callable[[Selection], object] | None = None) -> None:
        with self.place:
            self.canvas(scene, "stage", STAGE_HEIGHT, on_select)

    def draw_apart(self, scene: Scene) -> None:
        """For a graph that is not the desk's, so that a click on it selects nothing there."""
        self.is_drawn = True
        with self.place:
            graph_canvas(scene, key="apart", height=STAGE_HEIGHT)

    def canvas(
        self,
        scene: Scene,
        key: str,
        height: int,
        on_select: Callable[[Selection], object] | None = None,
    ) -> None:
        self.is_drawn, desk = True, self.desk
        # An edge run has no target on a graph with no edges, and the panel says so.
        with suppress(UserError):
            scene = replace(scene, selection=selection_of(desk, self.target))
        on_move = desk.move if scene.graph is desk.shown else None
        graph_canvas(
            scene, key=key, height=height, on_select=on_select or self._select, on_move=on_move
        )

    def outcome(self, job: Job[float, Result], label: str, wait: float = 0) -> Result | None:
        """The job's result; until there is one, its progress or why it stopped."""
        if not job.finished(wait):
            job_progress(job, label)
            return None
        try:
            return job.result()
        except UserError as error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(plain(str(error)), width="stretch")
                st.button("Try again", on_click=self.inquiry.retry, key=f"retry/{label}")
            return None

    def _select(self, selection: Selection) -> None:
        """On a link run, two clicks make a pair."""
        desk, task = self.desk, self.applied.run.settings.task
        last = desk.bookmarks.selection.node
        if task == "link" and len(selection.nodes) == 1 and last not in (None, selection.node):
            selection = Selection((last or "", *selection.nodes))
        if selection.nodes or (selection.edges and task in ("edge", "link")):
            desk.select(selection)
