"""Gives each user their own desk, and keeps in memory only those that are in use."""

from __future__ import annotations

import hashlib
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

from engine.graphs.datasets import load_dataset
from engine.locations import home_folder
from engine.training.run import Run
from engine.workspace.allowance import Allowance
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from engine.workspace.limits import Limits
from engine.workspace.opening import take_offer
from engine.workspace.workers import Workers

_SCRATCH_SECONDS = 24 * 3600
_TIDY_SECONDS = 15


def desk_folder(visitor: str | None = None) -> Path:
    """The folder of a visitor, known by a secret; or with None, of this machine's own user."""
    if visitor is None:
        return home_folder() / "work"
    return home_folder() / "visitors" / hashlib.sha256(visitor.encode()).hexdigest()[:32]


@dataclass
class _Seat:
    desk: Desk
    last_used: float = field(default_factory=time.monotonic)


class Desks:
    def __init__(self, workers: Callable[[], Workers], limits: Limits | None = None) -> None:
        self._workers, self._limits = workers, limits or Limits.from_environment()
        self._lock = threading.Lock()
        self._seats: dict[Path, _Seat] = {}
        # A tab or a job may still hold a desk that lost its seat, and a folder must not get two.
        self._alive: WeakValueDictionary[Path, Desk] = WeakValueDictionary()
        self._openings: WeakValueDictionary[Path, threading.Condition] = WeakValueDictionary()
        self._tidying: threading.Timer | None = None
        self._first_run: Run | None = None

    def of(self, visitor: str | None) -> Desk:
        """A first visit finds the karate club, with a model that is trained on it."""
        return self._seated(desk_folder(visitor), lambda: self._own_desk(visitor))

    def scratch(self, visitor: str | None) -> Desk:
        """A second desk, empty at first, which keeps only what is on it, and that for a day."""
        folder = home_folder() / "scratch" / desk_folder(visitor).name

        def make() -> Desk:
            self._clear_old_scratch(folder.parent)
            own = self.of(visitor)
            allowance = self._allowance(visitor, folder)
            return Desk(folder, own.workers, allowance, own.shares, is_scratch=True)

        return self._seated(folder, make)

    def tidy(self) -> None:
        """Let idle desks leave memory. They are on the disk, but for undo steps and results."""
        with self._lock:
            seats = [pair for pair in self._seats.items() if pair[0] != desk_folder()]
            seats.sort(key=lambda pair: (pair[1].desk.unsaved is not None, pair[1].last_used))
            long_ago = time.monotonic() - 60 * self._limits.idle_minutes
            for folder, seat in seats:
                is_idle = seat.last_used < long_ago and seat.desk.unsaved is None
                if (is_idle or len(self._seats) > self._limits.desks) and not seat.desk.is_busy:
                    del self._seats[folder]
            self._tidying = None
            self._plan_tidying()

    def _seated(self, folder: Path, make: Callable[[], Desk]) -> Desk:
        with self._lock:
            opening = self._openings.setdefault(folder, threading.Condition())
        # Reading one visitor's large graph holds up nobody else.
        with opening:
            desk = self._alive.get(folder) or make()
            with self._lock:
                self._alive[folder], self._seats[folder] = desk, _Seat(desk)
                self._plan_tidying()
        return desk

    def _plan_tidying(self) -> None:
        if self._tidying is None and self._seats.keys() - {desk_folder()}:
            self._tidying = threading.Timer(_TIDY_SECONDS, self.tidy)
            self._tidying.daemon = True
            self._tidying.start()

    def _own_desk(self, visitor: str | None) -> Desk:
        folder = desk_folder(visitor)
        desk = Desk(folder, self._workers().lane(visitor), self._allowance(visitor, folder))
        if work := take_offer(folder) or (self._first_run if desk.is_new else None):
            desk.open_work(work)
        elif desk.is_new:
            desk.open_graph(load_dataset("karate"), own=False)
            desk.train(TrainingRequest())
            if job := desk.training:
                job.future.add_done_callback(self._keep_first_run)
        return desk

    def _keep_first_run(self, trained: Future[Run]) -> None:
        """The seed fixes it, so a class that arrives need not train it once for each visitor."""
        if not trained.cancelled() and trained.exception() is None:
            self._first_run = trained.result()

    def _allowance(self, visitor: str | None, folder: Path) -> Allowance | None:
        """This machine's own user is bounded by their disk alone."""
        if visitor is None:
            return None
        megabytes = self._limits.visitor_mb
        refusal = (
            f"There is no room for this in your {megabytes:,g} MB on this server. Download and "
            "delete some of what is under Saved, on the Graph page."
        )
        return Allowance(folder, megabytes, refusal, self._everyones_allowance)

    @cached_property
    def _everyones_allowance(self) -> Allowance:
        refusal = (
            "This server's storage for visitors is full. Delete some of what is under Saved, on "
            "the Graph page, or ask whoever runs the server for more."
        )
        return Allowance(home_folder() / "visitors", self._limits.all_visitors_mb, refusal)

    def _clear_old_scratch(self, scratch: Path) -> None:
        for marks in scratch.glob("*/desk"):
            with suppress(OSError):
                is_old = marks.stat().st_mtime < time.time() - _SCRATCH_SECONDS
                if is_old and marks.parent not in self._alive:
                    shutil.rmtree(marks.parent)
