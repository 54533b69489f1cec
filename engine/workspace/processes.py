"""Warm worker processes. Seeded jobs use the process's global generator, so each needs its own."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

from pebble import ProcessPool

_PRELOAD = "engine.workspace.preload"


class Processes:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPool | None = None
        # Starting the pool takes as long as importing torch, so a thread of its own does it.
        self._dispatcher = ThreadPoolExecutor(1)
        self._dispatcher.submit(self._working_pool)
        # Saving one user's large run must not delay the result of another.
        self._couriers = ThreadPoolExecutor(count)

    def run(self, call: Callable[[], Any], future: Future[Any]) -> None:
        """Settle `future` with the call's outcome. Cancelling it stops the call's process."""

        def dispatch() -> None:
            if future.done():
                return
            try:
                scheduled = self._working_pool().schedule(call)
            except (RuntimeError, OSError) as error:
                future.set_exception(error)
                return
            future.add_done_callback(lambda _: scheduled.cancel())
            scheduled.add_done_callback(deliver)

        def deliver(finished: Future[Any]) -> None:
            if not finished.cancelled():
                self._couriers.submit(pass_on, future, finished)

        try:
            self._dispatcher.submit(dispatch)
        except RuntimeError:
            future.cancel()  # The server is stopping.

    def close(self) -> None:
        self._dispatcher.shutdown()
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
        self._couriers.shutdown()

    def _working_pool(self) -> ProcessPool:
        """The pool, or a new one if a dying worker has broken it."""
        if self._pool is None or not self._pool.active:
            # Forking a process that has imported torch replaces a cancelled worker in a moment.
            can_fork = "forkserver" in multiprocessing.get_all_start_methods()
            context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
            context.set_forkserver_preload([_PRELOAD])
            self._pool = ProcessPool(
                self._count, initializer=_start_worker, initargs=[dict(os.environ)], context=context
            )
            self._pool.schedule(os.getpid)
        return self._pool


def pass_on(future: Future[Any], finished: Future[Any]) -> None:
    """Give `future` the outcome of `finished`, unless either has been cancelled."""
    with suppress(InvalidStateError, CancelledError):
        if error := finished.exception():
            future.set_exception(error)
        else:
            future.set_result(finished.result())


def _start_worker(environment: dict[str, str]) -> None:
    # A fork server keeps the environment that it was first started with.
    os.environ.update(environment)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import_module(_PRELOAD)


def _exit_with_parent() -> None:
    """A server that is killed outright cannot stop its workers, so they watch it."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
