"""The desk of whoever is looking at the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from engine.workspace.desk import Desk
from engine.workspace.desks import Desks
from engine.workspace.workers import Workers
from pages.widgets.visitors import visitor


@cache
def shared_workers() -> Workers:
    return Workers()


# Made once, at import, which Python serialises between threads.
_desks = Desks(shared_workers)
_borrowed: ContextVar[Desk | None] = ContextVar("borrowed desk", default=None)


def current_desk() -> Desk:
    """The desk that a page is to show."""
    return _borrowed.get() or own_desk()


def own_desk() -> Desk:
    return _desks.of(visitor())


@contextmanager
def scratch_desk() -> Iterator[Desk]:
    """Pages drawn within this work on a second desk, and leave the user's own alone."""
    desk = _desks.scratch(visitor())
    token = _borrowed.set(desk)
    try:
        yield desk
    finally:
        _borrowed.reset(token)
