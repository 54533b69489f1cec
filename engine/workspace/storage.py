"""Keeps a desk's state on disk, so that a restart finds everything as it was."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.record import Graph
from engine.training.run import Run
from engine.workspace import archive, codec
from engine.workspace.allowance import Allowance
from engine.workspace.files import replacing
from engine.workspace.library import Library


@dataclass(frozen=True)
class Bookmarks:
    """Where a user is in their work."""

    graph_entry: str | None = None
    """None while the graph is not the user's own: an untouched data set, say."""
    run_entry: str | None = None
    member: str | None = None
    selection: Selection = Selection()  # noqa: RUF009  (frozen, so safe to share)
    question: Question | None = None
    methods_beside: tuple[str, ...] = ()


class DeskStorage:
    """What cannot be saved stays due, and `failure` says why. The user can go on meanwhile.

    A `disposable` one keeps nothing in its library but the graph and the run on the desk.
    """

    def __init__(
        self, folder: Path, allowance: Allowance | None = None, *, disposable: bool = False
    ) -> None:
        self.library = Library(folder, allowance)
        self.bookmarks = Bookmarks()
        self.failure: str | None = None
        self._disposable = disposable
        self._bookmarks_path = folder / "desk" / "bookmarks.json"
        self._graph_path = folder / "desk" / f"graph{archive.SUFFIX}"
        self._graph_due: Graph | None = None
        self._run_due: Run | None = None
        self._is_listed = False

    def restore(self) -> tuple[Graph, Run | None] | None:
        """What was on the desk; None on a first visit, or if its graph cannot be read."""
        try:
            bookmarks = codec.decode(Bookmarks, json.loads(self._bookmarks_path.read_bytes()), {})
            entry = bookmarks.graph_entry
            graph = self.library.load(entry) if entry else archive.load(self._graph_path)
        except (OSError, ValueError, TypeError, KeyError, UserError):
            return None
        run = None
        with suppress(UserError):
            run = bookmarks.run_entry and self.library.load(bookmarks.run_entry)
        if not isinstance(graph, Graph):
            return None
        self.bookmarks, self._is_listed = bookmarks, entry is not None
        return graph, run if isinstance(run, Run) else None

    def begin(
        self, bookmarks: Bookmarks, graph: Graph | None, run: Run | None, *, listed: bool
    ) -> None:
        """Start afresh. Give only the graph and the run that are not on the disk yet."""
        self.bookmarks, self._is_listed = bookmarks, listed
        self._graph_due, self._run_due = graph, run
        self.save()

    def keep_graph(self, graph: Graph, *, is_edit: bool) -> None:
        """Once edited, a graph is the user's own, and is listed in the library."""
        self._graph_due, self._is_listed = graph, self._is_listed or is_edit
        self.save()

    def turn_to(self, entry_id: str | None) -> str | None:
        """Keep the graph in another entry from now on, or in none. Gives the entry that it left."""
        left = self.bookmarks.graph_entry
        self.bookmarks = replace(self.bookmarks, graph_entry=entry_id)
        self._is_listed = entry_id is not None
        return left

    def keep_run(self, run: Run) -> None:
        self.bookmarks, self._run_due = replace(self.bookmarks, run_entry=None), run
        self.save()

    def mark(self, **changes: Any) -> None:
        bookmarks, before = replace(self.bookmarks, **changes), self.bookmarks
        self.bookmarks = bookmarks
        # A mere click does not try again to write a large file that found no room.
        if bookmarks != before and self._graph_due is None and self._run_due is None:
            self.save()

    def delete(self, entry_id: str) -> None:
        """Make room first, so that this works on a full disk. The desk's graph stays, unlisted."""
        if entry_id == self.bookmarks.graph_entry:
            self.library.move_out(entry_id, self._graph_path)
            self.bookmarks, self._is_listed = replace(self.bookmarks, graph_entry=None), False
        if entry_id == self.bookmarks.run_entry:
            self.bookmarks = replace(self.bookmarks, run_entry=None)
        self.library.delete(entry_id)
        self.save()

    def save(self) -> None:
        """Write whatever is due. The bookmarks come last, so they never point at nothing."""
        try:
            self._save_graph()
            self._save_run()
            with replacing(self._bookmarks_path) as file:
                file.write(json.dumps(codec.encode(self.bookmarks, {})).encode())
            self.failure = None
        except UserError as error:
            self.failure = str(error)
        if self._disposable:
            for entry in self.library.entries():
                if entry.id not in (self.bookmarks.graph_entry, self.bookmarks.run_entry):
                    self.library.delete(entry.id)

    def _save_graph(self) -> None:
        if self._graph_due is None:
            return
        if self._is_listed:
            entry = self.library.save(self._graph_due, self.bookmarks.graph_entry)
            self.bookmarks = replace(self.bookmarks, graph_entry=entry)
        else:
            archive.save(self._graph_due, self._graph_path, allowance=self.library.allowance)
        self._graph_due = None

    def _save_run(self) -> None:
        if self._run_due is not None:
            entry = self.library.save_once(self._run_due)
            self.bookmarks, self._run_due = replace(self.bookmarks, run_entry=entry), None
