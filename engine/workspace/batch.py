"""Many jobs of one kind, fed to an executor a few at a time so that other users' jobs get in."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from engine.errors import UserError
from engine.workspace.queueing import place_of
from engine.workspace.workers import readable_result

Result = TypeVar("Result")


class Executor(Protocol):
    @property
    def count(self) -> int:
        """How many jobs can run at once."""

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]: ...


class Batch(Generic[Result]):
    """Calls `function` with each tuple of arguments. The first failure stops the rest."""

    def __init__(
        self, executor: Executor, function: Callable[..., Result], calls: Sequence[tuple[Any, ...]]
    ) -> None:
        self.results: list[Result | None] = [None] * len(calls)
        self.error: UserError | None = None
        self._submit = partial(executor.submit, function)
        self._waiting = iter(enumerate(calls))
        self._running: set[Future[Result]] = set()
        self._lock = threading.RLock()
        self._ended = threading.Event()
        with self._lock:
            for _ in range(executor.count):
                self._start_next()

    @property
    def progress(self) -> float:
        """The share of calls that are done."""
        return sum(result is not None for result in self.results) / max(len(self.results), 1)

    @property
    def place(self) -> int | None:
        """The place in the queue of its next call; None while any of its calls is running."""
        with self._lock:
            places = [place_of(future) or 0 for future in self._running]
        return min(places, default=0) or None

    def finished(self, within_seconds: float = 0) -> bool:
        return self._ended.wait(within_seconds)

    def cancel(self) -> None:
        """Stop, and keep the results so far."""
        with self._lock:
            self._ended.set()
            for future in list(self._running):
                future.cancel()

    def _start_next(self) -> None:
        index, arguments = next(self._waiting, (None, ()))
        if index is not None and not self._ended.is_set():
            future = self._submit(*arguments)
            self._running.add(future)
            future.add_done_callback(partial(self._collect, index))
        elif not self._running:
            self._ended.set()

    def _collect(self, index: int, future: Future[Result]) -> None:
        with self._lock:
            self._running.discard(future)
            if self._ended.is_set():
                return
            try:
                self.results[index] = readable_result(future)
            except UserError as error:
                self.error = error
                self.cancel()
            self._start_next()
