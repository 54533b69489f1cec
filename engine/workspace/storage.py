"""Keeps a desk's state on disk, so that a restart finds everything as it was."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.record import Graph
from engine.training.run import Run
from engine.workspace import archive, codec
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
    def __init__(self, folder: Path) -> None:
        self.library = Library(folder)
        self._bookmarks_path = folder / "desk" / "bookmarks.json"
        self._graph_path = folder / "desk" / f"graph{archive.SUFFIX}"

    def save_bookmarks(self, bookmarks: Bookmarks) -> None:
        with replacing(self._bookmarks_path) as file:
            file.write(json.dumps(codec.encode(bookmarks, {})).encode())

    def save_graph(self, graph: Graph, entry_id: str | None, *, listed: bool) -> str | None:
        """Save in the library, giving the entry's id, or else where only the desk looks."""
        if listed:
            return self.library.save(graph, entry_id)
        archive.save(graph, self._graph_path)
        return None

    def restore(self) -> tuple[Bookmarks, Graph, Run | None] | None:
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
        return bookmarks, graph, run if isinstance(run, Run) else None
