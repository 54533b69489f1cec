"""Gives each user their own desk."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from engine.graphs.datasets import load_dataset
from engine.locations import home_folder
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from engine.workspace.opening import offered_work
from engine.workspace.workers import Workers

_DESKS_IN_MEMORY = 200


def desk_folder(visitor: str | None = None) -> Path:
    """The folder of a visitor, known by a secret; or with None, of this machine's own user."""
    if visitor is None:
        return home_folder() / "work"
    return home_folder() / "visitors" / hashlib.sha256(visitor.encode()).hexdigest()[:32]


class Desks:
    def __init__(self, workers: Callable[[], Workers]) -> None:
        self._workers = workers
        self._lock = threading.Lock()
        self._desks: OrderedDict[str | None, Desk] = OrderedDict()
        self._greeted: set[str | None] = set()

    def of(self, visitor: str | None) -> Desk:
        """A first visit finds the karate club, with a model that is training on it."""
        with self._lock:
            if visitor not in self._desks:
                self._desks[visitor] = Desk(desk_folder(visitor), self._workers())
            is_first_call = visitor not in self._greeted
            self._greeted.add(visitor)
            self._desks.move_to_end(visitor)
            # A desk is wholly on disk, so dropping it from memory costs only its undo steps.
            if len(self._desks) > _DESKS_IN_MEMORY:
                self._desks.popitem(last=False)
            desk = self._desks[visitor]
        with desk.lock:
            if is_first_call and (work := offered_work()):
                desk.open_entry(desk.library.save(work))
            elif desk.is_new:
                desk.open_graph(load_dataset("karate"), own=False)
                desk.train(TrainingRequest())
        return desk
