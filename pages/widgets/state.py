"""The desk of whoever is looking at the page."""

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


def current_desk() -> Desk:
    return _desks.of(visitor())
