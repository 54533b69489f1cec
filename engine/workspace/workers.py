"""Warm worker processes. Seeded jobs use the process's global generator, so each needs its own."""

from __future__ import annotations

import logging
import multiprocessing
import os
import pickle
import secrets
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

from pebble import ProcessExpired, ProcessPool

from engine.errors import UserError

Progress = TypeVar("Progress")
Result = TypeVar("Result")

# The first optimiser that a process makes imports torch._dynamo, which takes seconds.
_PRELOAD = ["engine.workspace.preload", "captum.attr", "torch._dynamo"]
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Noticeboard(Generic[Progress]):
    """A private file through which a worker shows its latest progress. Posting never waits."""

    path: Path

    def __call__(self, progress: Progress) -> None:
        draft = self.path.with_suffix(".draft")
        # A notice may be lost, to a full disk or to a reader on Windows, without harm to the job.
        with suppress(OSError):
            draft.write_bytes(pickle.dumps(progress))
            draft.replace(self.path)

    def read(self) -> Progress | None:
        with suppress(OSError):
            return pickle.loads(self.path.read_bytes())
        return None


@dataclass(frozen=True)
class Job(Generic[Progress, Result]):
    future: Future[Result]
    board: Noticeboard[Progress]

    @property
    def progress(self) -> Progress | None:
        return self.board.read()

    def finished(self, within_seconds: float = 0) -> bool:
        return self.future.done() or bool(wait([self.future], within_seconds).done)

    def cancel(self) -> None:
        """Stop at once, even in mid-computation; the pool replaces the worker."""
        self.future.cancel()

    def result(self) -> Result:
        return readable_result(self.future)


def readable_result(future: Future[Result]) -> Result:
    """Wait for the result. However the job fails, the error is one that a user can read."""
    try:
        return future.result()
    except UserError:
        raise
    except CancelledError:
        raise UserError("The job was cancelled.") from None
    except (ProcessExpired, MemoryError) as error:
        raise UserError(
            "The job's process stopped, most likely for lack of memory. Your work is kept. "
            "Try a narrower model, or mini-batches."
        ) from error
    except Exception as error:
        _log.exception("A job failed")
        raise UserError(
            f"The job failed ({type(error).__name__}). Your work is kept. Try other "
            "settings; the server's log has the details."
        ) from error


class Workers:
    """Runs jobs in order of arrival, one to a process. Submitting never waits."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or min(max(os.cpu_count() or 1, 2), 4)
        self._pool: ProcessPool | None = None
        # Starting the pool takes as long as importing torch, so a thread of its own does it.
        self._dispatcher = ThreadPoolExecutor(1)
        self._dispatcher.submit(self._working_pool)
        self._boards = tempfile.TemporaryDirectory(prefix="hopscope-")

    def submit(
        self, function: Callable[..., Result], *arguments: Any, **named: Any
    ) -> Future[Result]:
        """Cancelling the future stops the job, even one that is running."""
        future: Future[Result] = Future()

        def dispatch() -> None:
            try:
                scheduled = self._working_pool().schedule(function, arguments, named)
            except (RuntimeError, OSError) as error:
                future.set_exception(error)
                return
            future.add_done_callback(lambda _: scheduled.cancel())
            scheduled.add_done_callback(partial(_pass_on, future))

        self._dispatcher.submit(dispatch)
        return future

    def start(self, function: Callable[..., Result], *arguments: Any) -> Job[Any, Result]:
        """As `submit`, for a function that takes a `report` callback for its progress."""
        board: Noticeboard[Any] = Noticeboard(Path(self._boards.name, secrets.token_hex(8)))
        future = self.submit(function, *arguments, report=board)
        future.add_done_callback(lambda _: board.path.unlink(missing_ok=True))
        return Job(future, board)

    def close(self) -> None:
        self._dispatcher.shutdown()
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
        self._boards.cleanup()

    def _working_pool(self) -> ProcessPool:
        """The pool, or a new one if a dying worker has broken it."""
        if self._pool is None or not self._pool.active:
            # Forking a process that has imported torch replaces a cancelled worker in a moment.
            can_fork = "forkserver" in multiprocessing.get_all_start_methods()
            context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
            context.set_forkserver_preload(_PRELOAD)
            self._pool = ProcessPool(
                self.count, initializer=_start_worker, initargs=[dict(os.environ)], context=context
            )
            self._pool.schedule(os.getpid)
        return self._pool


def _pass_on(future: Future[Result], finished: Future[Any]) -> None:
    with suppress(InvalidStateError, CancelledError):
        if error := finished.exception():
            future.set_exception(error)
        else:
            future.set_result(finished.result())


def _start_worker(environment: dict[str, str]) -> None:
    # A fork server keeps the environment that it was first started with.
    os.environ.update(environment)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for module in _PRELOAD:
        import_module(module)


def _exit_with_parent() -> None:
    """A server that is killed outright cannot stop its workers, so they watch it."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)
