"""A Dask cluster as an executor. Its jobs give the results that local workers give."""

from __future__ import annotations

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from engine.errors import UserError

Result = TypeVar("Result")

CONNECT_SECONDS = 5.0
WORKERLESS_SECONDS = 30.0
_WATCH_SECONDS = 1.0
_ONE_JOB_A_PROCESS = threading.Lock()


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client = _connect(address)
        self._open: set[Future[Any]] = set()
        self._closed = threading.Event()
        try:
            # One job runs on each worker while the next is on its way there.
            self.count = 2 * self._checked_workers()
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """The job carries its own data, so another worker can redo it if its worker dies."""
        future: Future[Result] = Future()
        self._open.add(future)
        future.add_done_callback(self._open.discard)
        call = pickle.dumps(partial(function, *arguments))
        try:
            remote = self._client.submit(_run_alone, call, pure=False)
        except Exception:  # Dask raises a bare Exception once its scheduler is gone.
            _fail(future, self._lost())
            return future
        remote.add_done_callback(partial(self._settle, future))
        future.add_done_callback(lambda _: remote.release())
        return future

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            self._client.close(CONNECT_SECONDS)

    def _checked_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, WORKERLESS_SECONDS)
        except TimeoutError:
            raise self._workerless() from None
        ours = version("hopscope")
        try:
            found = self._client.run(version, "hopscope", on_error="return")
            found["the scheduler"] = self._client.run_on_scheduler(version, "hopscope")
        except ImportError:
            found["the scheduler"] = None
        if others := [name for name, theirs in found.items() if theirs != ours]:
            raise UserError(
                f"Hopscope {ours} is not installed on {', '.join(others)}. Install the same "
                "version on every machine of the cluster, and restart it."
            )
        return len(found) - 1

    def _settle(self, future: Future[Any], remote: Any) -> None:
        from distributed import KilledWorker

        if future.done():
            return
        try:
            result = remote.result()
        except KilledWorker:
            _fail(future, MemoryError())
        except CancelledError:
            _fail(future, self._lost())
        except Exception as error:
            _fail(future, error)
        else:
            with suppress(InvalidStateError):
                future.set_result(result)

    def _watch(self) -> None:
        """Dask itself would wait for ever on a cluster whose workers have all gone."""
        last_seen = time.monotonic()
        while not self._closed.wait(_WATCH_SECONDS):
            try:
                if self._client.nthreads():
                    last_seen = time.monotonic()
                if time.monotonic() - last_seen < WORKERLESS_SECONDS:
                    continue
                error = self._workerless()
            except Exception:
                error = self._lost()
            for future in self._open.copy():
                _fail(future, error)

    def _lost(self) -> UserError:
        return UserError(
            f"The Dask scheduler at {self._address} stopped answering. Restart it, and try again."
        )

    def _workerless(self) -> UserError:
        return UserError(
            f"The cluster has had no worker for {WORKERLESS_SECONDS:g} seconds. Start one with "
            f"`dask worker {self._address}`, and try again."
        )


def _connect(address: str) -> Any:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UserError(
            "--cluster needs Dask. Install it with: pip install 'hopscope[cluster]'"
        ) from None
    if not address.rpartition(":")[2].rstrip("/").isdigit():
        raise UserError(
            f"'{address}' has no port. Give the address that `dask scheduler` prints, as in "
            "tcp://HOST:8786."
        )
    # Each failure reaches the user as one sentence, in place of Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
    try:
        # In a thread, since the caller's may already run an event loop, as a notebook's does.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, asyncio.wait_for(_greet(address), CONNECT_SECONDS)).result()
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise UserError(
            f"No Dask scheduler answers at '{address}'. Check that it runs, and give the address "
            "that `dask scheduler` prints, as in tcp://HOST:8786."
        ) from error


async def _greet(address: str) -> None:
    """A Client would wait for ever on a port that is open but silent, such as a web server's."""
    from distributed import Security
    from distributed.comm.core import connect

    connection = await connect(address, **Security().get_connection_args("client"))
    await connection.close()


def _fail(future: Future[Any], error: Exception) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)


def _run_alone(call: bytes) -> Any:
    """A worker's threads share torch's generator. Unpickling imports torch, so it waits too."""
    with _ONE_JOB_A_PROCESS:
        return pickle.loads(call)()
