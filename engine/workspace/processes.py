"""Warm worker processes. Seeded jobs use the process's global generator, so each needs its own."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing import forkserver
from typing import Any, NamedTuple

from pebble import ProcessPool

from engine.workspace.parcels import Parcel

_START = "engine.workspace.worker_start"
_WATCH_SECONDS = 0.5


class _Errand(NamedTuple):
    call: Callable[[], Any]
    future: Future[Any]
    may_repeat: bool = True


class Processes:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPool | None = None
        self._unsettled: set[Future[Any]] = set()
        # Starting the pool takes as long as importing torch, so a thread of its own does it.
        self._dispatcher = ThreadPoolExecutor(1)
        self._dispatcher.submit(self._working_pool)
        # Saving one user's large run must not delay the result of another.
        self._couriers = ThreadPoolExecutor(count)
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def run(self, call: Callable[[], Any], future: Future[Any]) -> None:
        """Settle `future` with the call's outcome. Cancelling it stops the call's process."""
        self._send(_Errand(call, future))

    def close(self) -> None:
        self._closing.set()
        self._watcher.join()
        self._dispatcher.shutdown()
        self._stop_pool()
        self._couriers.shutdown()

    def _watch(self) -> None:
        """Jobs that a broken pool has lost must not wait for another job to find it broken."""
        while not self._closing.wait(_WATCH_SECONDS):
            if self._unsettled:
                self._dispatcher.submit(self._working_pool)

    def _send(self, errand: _Errand) -> None:
        try:
            self._dispatcher.submit(self._dispatch, errand)
        except RuntimeError:
            errand.future.cancel()  # The server is stopping.

    def _dispatch(self, errand: _Errand) -> None:
        if errand.future.done():
            return
        try:
            scheduled = self._working_pool().schedule(Parcel(errand.call))
        except (RuntimeError, OSError) as error:
            errand.future.set_exception(error)
            return
        self._unsettled.add(scheduled)
        scheduled.add_done_callback(self._unsettled.discard)
        errand.future.add_done_callback(lambda _: scheduled.cancel())
        scheduled.add_done_callback(partial(self._deliver, errand))

    def _deliver(self, errand: _Errand, finished: Future[Any]) -> None:
        if finished.cancelled():
            return
        # An idle worker's death breaks the pool a moment later, under jobs that have just come.
        if errand.may_repeat and isinstance(finished.exception(), BrokenProcessPool):
            self._send(errand._replace(may_repeat=False))
        else:
            self._couriers.submit(pass_on, errand.future, finished)

    def _working_pool(self) -> ProcessPool:
        """The pool, or a new one if a dying worker has broken it."""
        if self._pool is None or not self._pool.active:
            self._stop_pool()
            context = warm_context()
            self._pool = ProcessPool(
                self._count, initializer=_start_worker, initargs=[dict(os.environ)], context=context
            )
            self._pool.schedule(os.getpid)
        return self._pool

    def _stop_pool(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
        # pebble leaves a job unsettled for ever if it arrives just as the pool breaks.
        for lost in self._unsettled.copy():
            with suppress(InvalidStateError):
                lost.set_exception(BrokenProcessPool())


def warm_context() -> Any:
    """Begins to import torch in the process that workers are forked from, and does not wait.

    Forking replaces a cancelled worker in a moment. Windows has to spawn each one.
    """
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload([_START])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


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
    import_module(_START)


def _exit_with_parent() -> None:
    """A server that is killed outright cannot stop its workers, so they watch it."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
