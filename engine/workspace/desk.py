"""One user's current graph, run and selection, shared by all pages and saved as they change."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.edits import Edit, History, MoveNodes, empty_graph
from engine.graphs.lineage import changed_ids
from engine.graphs.record import Graph
from engine.graphs.statistics import telling_node
from engine.training.progress import TrainingProgress
from engine.training.run import Run
from engine.workspace.allowance import Allowance
from engine.workspace.applied import AppliedRun
from engine.workspace.archive import Work, digest
from engine.workspace.inquiry import Inquiry
from engine.workspace.jobs import TrainingRequest, train_job
from engine.workspace.shares import Shares
from engine.workspace.showing import placed, shown_part, with_shown_part
from engine.workspace.storage import Bookmarks, DeskStorage
from engine.workspace.workers import Job, Lane

if TYPE_CHECKING:
    from engine.workspace.comparison import Comparison

_UNDO_NODES_AND_EDGES = 5_000_000


class Desk:
    """Outlives any one browser tab, so that a refresh finds a running job still running."""

    def __init__(
        self,
        folder: Path,
        workers: Lane,
        allowance: Allowance | None = None,
        shares: Shares | None = None,
        *,
        is_scratch: bool = False,
    ) -> None:
        self.workers = workers
        self.lock = threading.RLock()
        self._storage = DeskStorage(folder, allowance, disposable=is_scratch)
        self.library = self._storage.library
        self.shares = shares or Shares(folder, allowance)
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
        graph, run = restored or (empty_graph(), None)
        self.history = History(graph)
        self._forks: dict[int, str | None] = {}
        """For each step that began a new library entry, the entry on its far side from here."""
        self._apply(run)
        if run is not None:
            self.request = TrainingRequest.to_repeat(run)
        self._refresh_shown()

    @property
    def bookmarks(self) -> Bookmarks:
        return self._storage.bookmarks

    @property
    def unsaved(self) -> str | None:
        """Why the latest changes are in memory alone; None when all is on the disk."""
        return self._storage.failure

    @property
    def is_busy(self) -> bool:
        comparison, inquiry = self.comparison, self.inquiry
        is_comparing = comparison is not None and not comparison.batch.finished()
        return self.training is not None or is_comparing or bool(inquiry and inquiry.is_busy)

    @property
    def graph(self) -> Graph:
        return self.history.graph

    @property
    def run(self) -> Run | None:
        return self.applied.run if self.applied else None

    @property
    def work(self) -> Work:
        """The run, in the layout as it was dragged; without a run, the graph."""
        applied = self.applied
        if applied is None:
            return self.graph
        return applied.run if applied.is_edited else replace(applied.run, graph=self.graph)

    @property
    def edited_graph(self) -> Graph | None:
        """The graph, if it is no longer the one in `work`."""
        return self.graph if self.applied and self.applied.is_edited else None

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
        return self._telling_node

    def open_graph(self, graph: Graph, *, own: bool) -> None:
        """Start afresh. The user's `own` graph goes into the library now; another, once edited."""
        graph = placed(graph)
        with self.lock:
            self._storage.begin(Bookmarks(), graph, None, listed=own)
            self._begin(graph, None)

    def open_work(self, work: Work, edited_graph: Graph | None = None) -> None:
        """Open a copy, which joins the library once however often the same work is opened."""
        with self.lock:
            if isinstance(work, Run):
                self._open_run(work, None)
            elif self.bookmarks.graph_entry and digest(work) == digest(self.graph):
                self.open_entry(self.bookmarks.graph_entry)
            else:
                try:
                    self.open_entry(self.library.save_once(work))
                except UserError:
                    # With no room for it, it still opens, and `unsaved` says so.
                    self.open_graph(work, own=True)
            if edited_graph is not None:
                entry_id = None
                with suppress(UserError):
                    entry_id = self.library.save_once(edited_graph)
                self.branch(edited_graph, entry_id)

    def open_entry(self, entry_id: str) -> None:
        work = self.library.load(entry_id)
        with self.lock:
            if isinstance(work, Run):
                self._open_run(work, entry_id)
            else:
                self._storage.begin(Bookmarks(graph_entry=entry_id), None, None, listed=True)
                self._begin(placed(work), None)

    def rename_entry(self, entry_id: str, title: str) -> None:
        with self.lock:
            old_title = self.library.rename(entry_id, title)
            if entry_id in (self.bookmarks.graph_entry, *self._forks.values()):
                self.history = self.history.renamed(old_title, title.strip())
                self._refresh_shown()

    def delete_entry(self, entry_id: str) -> None:
        """Delete saved work. If it is the graph on the desk, that stays there, unlisted."""
        with self.lock:
            if entry_id == self.bookmarks.run_entry:
                self._apply(None)
            self._forks |= {step: None for step, one in self._forks.items() if one == entry_id}
            self._storage.delete(entry_id)

    def save(self) -> None:
        """Try again to write what is `unsaved`."""
        with self.lock:
            self._storage.save()

    def edit(self, *edits: Edit) -> None:
        """Make these edits as one undo step."""
        with self.lock:
            self._advance(self.history.apply(*edits))

    def replace_graph(self, graph: Graph) -> None:
        """Step to a transformed or relabelled graph, keeping the run and the way back."""
        with self.lock:
            self._advance(self.history.push(placed(graph)))

    def branch(self, graph: Graph, entry_id: str | None = None) -> None:
        """As `replace_graph`, but into a new library entry, so that the original stays saved."""
        with self.lock:
            self._advance(self.history.push(placed(graph)), {self.history.step + 1: entry_id})

    def branch_member(self, graph: Graph) -> None:
        """`branch` to the member on show, or to an edit of it, under a name of its own."""
        with self.lock:
            self.branch(replace(graph, name=f"{self.graph.name}, graph {self.member}"))

    def undo(self) -> None:
        with self.lock:
            self._retrace(self.history.undo())

    def redo(self) -> None:
        with self.lock:
            self._retrace(self.history.redo())

    def move(self, move: MoveNodes) -> None:
        """Keep a drag in the graph on show. It is no edit: predictions and explanations stand."""
        with self.lock:
            if self.shown.positions is None:
                return
            self.shown = move.apply(self.shown)
            graph = with_shown_part(self.graph, self.member, self.shown)
            self.history = replace(self.history, graph=graph)
            self._storage.keep_graph(graph, is_edit=False)

    def select(self, selection: Selection) -> None:
        with self.lock:
            self._storage.mark(selection=selection)

    def show_member(self, graph_id: str) -> None:
        with self.lock:
            if graph_id != self.member:
                self._storage.mark(member=graph_id, selection=Selection())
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
        with self.lock:
            self._storage.mark(question=question, methods_beside=beside)

    def _open_run(self, run: Run, entry_id: str | None) -> None:
        graph, due = placed(run.graph), None if entry_id else run
        self._storage.begin(Bookmarks(run_entry=entry_id), graph, due, listed=False)
        self._begin(graph, run)

    def _begin(self, graph: Graph, run: Run | None) -> None:
        self.cancel_training()
        self.compare(None)
        self._forks = {}
        self.history, self.training_error, self.is_new = History(graph), None, False
        self.request = TrainingRequest.to_repeat(run) if run else TrainingRequest()
        self._apply(run)
        self._refresh_shown()

    def _advance(self, history: History, fork: Mapping[int, str | None] | None = None) -> None:
        if history is not self.history:
            self._forks = {step: one for step, one in self._forks.items() if step < history.step}
            self._forks.update(fork or {})
            self._cross_any_fork(history.step)
            self._change(history, is_edit=True)

    def _retrace(self, history: History) -> None:
        if history is not self.history:
            has_crossed = self._cross_any_fork(max(history.step, self.history.step))
            self._change(history, is_edit=not has_crossed)

    def _cross_any_fork(self, step: int) -> bool:
        if step in self._forks:
            self._forks[step] = self._storage.turn_to(self._forks[step])
        return step in self._forks

    def _change(self, history: History, *, is_edit: bool) -> None:
        graph, selection = history.graph, self.bookmarks.selection
        new_ids = changed_ids(self.graph, graph) if selection.nodes else {}
        steps = _UNDO_NODES_AND_EDGES // (graph.node_count + graph.edge_count + 1)
        self.history = replace(history, past=history.past[-max(steps, 3) :])
        self._apply(self.run)
        self._refresh_shown()
        self._storage.keep_graph(graph, is_edit=is_edit)
        if new_ids:
            nodes = (new_ids.get(one, one) for one in selection.nodes)
            self.select(replace(selection, nodes=tuple(filter(graph.has_node, nodes))))

    def _adopt(self, job: Job[TrainingProgress, Run]) -> None:
        with self.lock:
            if job is not self.training:
                return
            try:
                run = job.result()
                self._apply(run)
                self._storage.keep_run(run)
            except UserError as error:
                self.training_error = str(error)
            finally:
                self.training = None

    def _apply(self, run: Run | None) -> None:
        self.applied = None if run is None else AppliedRun(run, self.graph)
        if self.inquiry is not None:
            self.inquiry.close()
        self.inquiry = None if run is None else Inquiry(self.workers, run, self.graph)

    def _refresh_shown(self) -> None:
        self.shown = shown_part(self.graph, self.member)
        self._telling_node = telling_node(self.shown)
