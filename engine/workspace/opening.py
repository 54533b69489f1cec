"""The work that `hopscope open` was given, which each visitor finds on their desk."""

from pathlib import Path

from engine.workspace import archive
from engine.workspace.archive import Work

_offered: list[Work] = []


def offer_file(path: Path) -> None:
    """Read the file now, so that a bad one is refused before the server starts."""
    _offered[:] = [archive.load(path)]


def offered_work() -> Work | None:
    return _offered[0] if _offered else None
