"""Decides whose job runs next, so that no visitor can hold up another."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from engine.errors import UserError

Result = TypeVar("Result")

SPARE_PROCESSES = 2
MOST_WAITING_EACH = 64
MOST_WAITING = 1000


class Ticket(Future[Result]):
    """A job's future, which knows its place in the queue."""

    def __init__(self, queue: FairQueue, owner: Hashable, in_batch: bool) -> None:
        super().__init__()
        self.queue, self.owner, self.in_batch = queue, owner, in_batch


Launch = Callable[[Ticket[Any]], object]


def place_of(future: Future[Any]) -> int | None:
    """1 for the job that is next; None for one that is not waiting."""
    return future.queue.place(future) if isinstance(future, Ticket) else None


class FairQueue:
    """Owners take turns, and each one's single jobs go ahead of their batches.

    One single job of each owner may run in any free process. All other jobs are *extra*, and at
    most `count` of those run at once, so the spare processes are never taken by a batch.
    """

    def __init__(self, count: int) -> None:
        self.count, self.processes = count, count + SPARE_PROCESSES
        self._lock = threading.Lock()
        self._lines: dict[Hashable, list[Ticket[Any]]] = {}
        """In the order of their turns."""
        self._launches: dict[Ticket[Any], Launch] = {}
        self._running: set[Ticket[Any]] = set()

    def add(self, owner: Hashable, launch: Launch, *, in_batch: bool) -> Ticket[Any]:
        """`launch` is called at the job's turn, which lasts until the ticket is done."""
        ticket: Ticket[Any] = Ticket(self, owner, in_batch)
        with self._lock:
            refusal = self._refusal(owner)
            if refusal is None:
                line = self._lines.setdefault(owner, [])
                line.append(ticket)
                line.sort(key=lambda waiting: waiting.in_batch)
                self._launches[ticket] = launch
        if refusal is not None:
            ticket.set_exception(UserError(refusal))
            return ticket
        ticket.add_done_callback(self._leave)
        self._advance()
        return ticket

    def place(self, ticket: Ticket[Any]) -> int | None:
        with self._lock:
            if ticket not in self._launches:
                return None
            rounds = self._lines[ticket.owner].index(ticket)
            turn = list(self._lines).index(ticket.owner)
            return sum(
                min(len(line), rounds + (other <= turn))
                for other, line in enumerate(self._lines.values())
            )

    def cancel_waiting(self) -> None:
        with self._lock:
            waiting = list(self._launches)
            self._launches.clear()
            self._lines.clear()
        for ticket in waiting:
            ticket.cancel()

    def _refusal(self, owner: Hashable) -> str | None:
        if len(self._lines.get(owner, ())) >= MOST_WAITING_EACH:
            return f"You have {MOST_WAITING_EACH} jobs waiting. Let some finish, then try again."
        if len(self._launches) >= MOST_WAITING:
            return f"The server has {MOST_WAITING:,} jobs waiting. Try again in a minute."
        return None

    def _leave(self, ticket: Any) -> None:
        with self._lock:
            self._running.discard(ticket)
            if ticket in self._launches:
                self._take(ticket)
        self._advance()

    def _advance(self) -> None:
        while True:
            with self._lock:
                ticket = self._next()
                if ticket is None:
                    return
                launch = self._take(ticket)
                self._running.add(ticket)
                if ticket.owner in self._lines:
                    self._lines[ticket.owner] = self._lines.pop(ticket.owner)
            launch(ticket)

    def _next(self) -> Ticket[Any] | None:
        if len(self._running) >= self.processes:
            return None
        served = {ticket.owner for ticket in self._running if not ticket.in_batch}
        takes_extra = len(self._running) - len(served) < self.count
        for owner, line in self._lines.items():
            if takes_extra or not (line[0].in_batch or owner in served):
                return line[0]
        return None

    def _take(self, ticket: Ticket[Any]) -> Launch:
        line = self._lines[ticket.owner]
        line.remove(ticket)
        if not line:
            del self._lines[ticket.owner]
        return self._launches.pop(ticket)
