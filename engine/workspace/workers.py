"""Jobs that run in worker processes, each in its owner's turn."""

from __future__ import annotations

import logging
import math
import pickle
import secrets
import tempfile
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from pebble import ProcessExpired

from engine.errors import UserError
from engine.workspace.limits import Limits
from engine.workspace.processes import Processes
from engine.workspace.queueing import FairQueue, place_of

Progress = TypeVar("Progress")
Result = TypeVar("Result")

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

    @property
    def place(self) -> int | None:
        """1 if it is next in the queue; None once it has a worker."""
        return place_of(self.future)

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


class Lane:
    """One owner's way to the workers. Submitting never waits."""

    def __init__(
        self, queue: FairQueue, processes: Processes, boards: Path, owner: Hashable
    ) -> None:
        self.count = queue.count
        self._queue, self._processes, self._boards, self._owner = queue, processes, boards, owner

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """One job of a batch. Cancelling the future stops the job, even one that is running."""
        return self._enqueue(partial(function, *arguments), in_batch=True)

    def start(self, function: Callable[..., Result], *arguments: Any) -> Job[Any, Result]:
        """A single job, which takes a `report` callback for its progress. Someone is waiting."""
        board: Noticeboard[Any] = Noticeboard(self._boards / secrets.token_hex(8))
        future = self._enqueue(partial(function, *arguments, report=board), in_batch=False)
        future.add_done_callback(lambda _: board.path.unlink(missing_ok=True))
        return Job(future, board)

    def _enqueue(self, call: Callable[[], Result], *, in_batch: bool) -> Future[Result]:
        return self._queue.add(self._owner, partial(self._processes.run, call), in_batch=in_batch)


class Workers(Lane):
    """Runs jobs one to a process. It is itself the lane of this machine's own user."""

    def __init__(self, count: int | None = None) -> None:
        queue = FairQueue(count or math.ceil(Limits.from_environment().workers))
        self._folder = tempfile.TemporaryDirectory(prefix="hopscope-")
        super().__init__(queue, Processes(queue.processes), Path(self._folder.name), None)

    def lane(self, owner: Hashable) -> Lane:
        return Lane(self._queue, self._processes, self._boards, owner)

    def close(self) -> None:
        self._queue.cancel_waiting()
        self._processes.close()
        self._folder.cleanup()
