"""One user's current graph, run and selection, shared by all pages and saved as they change."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.edits import Edit, History, MoveNodes, empty_graph
from engine.graphs.layout import with_positions
from engine.graphs.record import Graph
from engine.graphs.statistics import telling_node
from engine.training.progress import TrainingProgress
from engine.training.run import Run
from engine.workspace.applied import AppliedRun
from engine.workspace.inquiry import Inquiry
from engine.workspace.jobs import TrainingRequest, train_job
from engine.workspace.storage import Bookmarks, DeskStorage
from engine.workspace.workers import Job, Workers

if TYPE_CHECKING:
    from engine.workspace.comparison import Comparison


class Desk:
    """Outlives any one browser tab, so that a refresh finds a running job still running."""

    def __init__(self, folder: Path, workers: Workers) -> None:
        self.workers = workers
        self.lock = threading.RLock()
        self._storage = DeskStorage(folder)
        self.library = self._storage.library
        self.training: Job[TrainingProgress, Run] | None = None
        self.training_graph: Graph | None = None
        self.request = TrainingRequest()
        self.training_error: str | None = None
        self.comparison: Comparison | None = None
        self.inquiry: Inquiry | None = None
        self.applied: AppliedRun | None = None
        self.shown: Graph
        restored = self._storage.restore()
        self.is_new = restored is None
        self.bookmarks, graph, run = restored or (Bookmarks(), empty_graph(), None)
        self.history = History(graph)
        self._apply(run)
        if run is not None:
            self.request = TrainingRequest.to_repeat(run)
        self._refresh_shown()

    @property
    def graph(self) -> Graph:
        return self.history.graph

    @property
    def run(self) -> Run | None:
        return self.applied.run if self.applied else None

    @property
    def member(self) -> str | None:
        """The id of the collection's graph that is on show."""
        members = self.graph.members
        if members is None or not members.ids:
            return None
        return self.bookmarks.member if self.bookmarks.member in members.ids else members.ids[0]

    @property
    def node(self) -> str | None:
        """The selected node or, failing that, a telling one. None if there are no nodes."""
        selected = self.bookmarks.selection.node
        if selected is not None and self.shown.has_node(selected):
            return selected
        return telling_node(self.shown)

    def open_graph(self, graph: Graph, *, own: bool) -> None:
        """Start afresh. The user's `own` graph goes into the library now; another, once edited."""
        graph = _placed(graph)
        with self.lock:
            self._begin(graph, None, Bookmarks(self._storage.save_graph(graph, None, listed=own)))

    def open_entry(self, entry_id: str) -> None:
        work = self.library.load(entry_id)
        with self.lock:
            if isinstance(work, Graph):
                self._begin(_placed(work), None, Bookmarks(graph_entry=entry_id))
            else:
                graph = _placed(work.graph)
                self._storage.save_graph(graph, None, listed=False)
                self._begin(graph, work, Bookmarks(run_entry=entry_id))

    def rename_entry(self, entry_id: str, title: str) -> None:
        with self.lock:
            self.library.rename(entry_id, title)
            if entry_id == self.bookmarks.graph_entry:
                self.history = self.history.renamed(title.strip())
                self._refresh_shown()

    def delete_entry(self, entry_id: str) -> None:
        """Delete saved work. If it is the graph on the desk, that stays there, unlisted."""
        with self.lock:
            if entry_id == self.bookmarks.graph_entry:
                self._mark(graph_entry=self._storage.save_graph(self.graph, None, listed=False))
            if entry_id == self.bookmarks.run_entry:
                self._apply(None)
                self._mark(run_entry=None)
            self.library.delete(entry_id)

    def edit(self, *edits: Edit) -> None:
        """Make these edits as one undo step."""
        with self.lock:
            self._change(self.history.apply(*edits))

    def replace_graph(self, graph: Graph) -> None:
        """Step to a transformed or relabelled graph, keeping the run and the way back."""
        with self.lock:
            self._change(self.history.push(_placed(graph)))

    def branch(self, graph: Graph) -> None:
        """As `replace_graph`, but into a new library entry, so that the original stays saved."""
        graph = _placed(graph)
        with self.lock:
            self.bookmarks = replace(self.bookmarks, graph_entry=None)
            self._change(self.history.push(graph))

    def undo(self) -> None:
        with self.lock:
            self._change(self.history.undo())

    def redo(self) -> None:
        with self.lock:
            self._change(self.history.redo())

    def move(self, move: MoveNodes) -> None:
        """Keep a drag in the graph on show. It is no edit: predictions and explanations stand."""
        with self.lock:
            if self.shown.positions is None:
                return
            self.shown = move.apply(self.shown)
            graph = self.shown if self.graph.graph_count == 1 else self._with_shown_positions()
            self.history = replace(self.history, graph=graph)
            entry = self.bookmarks.graph_entry
            self._storage.save_graph(graph, entry, listed=entry is not None)

    def select(self, selection: Selection) -> None:
        self._mark(selection=selection)

    def show_member(self, graph_id: str) -> None:
        with self.lock:
            if graph_id != self.member:
                self._mark(member=graph_id, selection=Selection())
                self._refresh_shown()

    def train(self, request: TrainingRequest) -> None:
        """Start training in a worker. The present run stays until the new one is done."""
        with self.lock:
            self.cancel_training()
            self.request, self.training_error, self.training_graph = request, None, self.graph
            job = self.training = self.workers.start(train_job, self.graph, request)
        job.future.add_done_callback(lambda _: self._adopt(job))

    def cancel_training(self) -> None:
        with self.lock:
            job, self.training = self.training, None
        if job is not None:
            job.cancel()

    def compare(self, comparison: Comparison | None) -> None:
        """Keep this comparison, and stop the one before it."""
        previous, self.comparison = self.comparison, comparison
        if previous is not None:
            previous.batch.cancel()

    def ask(self, question: Question, beside: tuple[str, ...]) -> None:
        """Remember what is being explained, and which other methods are shown beside it."""
        self._mark(question=question, methods_beside=beside)

    def _begin(self, graph: Graph, run: Run | None, bookmarks: Bookmarks) -> None:
        self.cancel_training()
        self.compare(None)
        self.history, self.training_error, self.is_new = History(graph), None, False
        self.request = TrainingRequest.to_repeat(run) if run else TrainingRequest()
        self.bookmarks = bookmarks
        self._apply(run)
        self._refresh_shown()
        self._storage.save_bookmarks(bookmarks)

    def _change(self, history: History) -> None:
        if history is not self.history:
            self.history = history
            self._apply(self.run)
            self._refresh_shown()
            entry = self._storage.save_graph(self.graph, self.bookmarks.graph_entry, listed=True)
            self._mark(graph_entry=entry)

    def _adopt(self, job: Job[TrainingProgress, Run]) -> None:
        with self.lock:
            if job is not self.training:
                return
            try:
                run = job.result()
                self._apply(run)
                self._mark(run_entry=self.library.save(run))
            except UserError as error:
                self.training_error = str(error)
            finally:
                self.training = None

    def _apply(self, run: Run | None) -> None:
        self.applied = None if run is None else AppliedRun(run, self.graph)
        if self.inquiry is not None:
            self.inquiry.close()
        self.inquiry = None if run is None else Inquiry(self.workers, run, self.graph)

    def _mark(self, **changes: Any) -> None:
        with self.lock:
            bookmarks = replace(self.bookmarks, **changes)
            if bookmarks != self.bookmarks:
                self.bookmarks = bookmarks
                self._storage.save_bookmarks(bookmarks)

    def _refresh_shown(self) -> None:
        """`shown` is what a canvas draws: the graph, or one member of a collection."""
        graph, member = self.graph, self.member
        self.shown = (
            with_positions(graph.member(member)) if member and graph.graph_count > 1 else graph
        )

    def _with_shown_positions(self) -> Graph:
        graph = self.graph
        assert graph.members is not None
        stored = graph.positions
        positions = np.full((graph.node_count, 2), np.nan) if stored is None else stored.copy()
        positions[graph.members.of_node == graph.member_row(self.member or "")] = (
            self.shown.positions
        )
        return replace(graph, positions=positions)


def _placed(graph: Graph) -> Graph:
    """A collection's members are laid out one at a time, as they are shown."""
    return with_positions(graph) if graph.graph_count == 1 else graph
