"""The work that `hopscope open` was given, which each visitor finds on their desk."""

from pathlib import Path

from engine.workspace import archive
from engine.workspace.archive import Work

_offered: list[Work] = []


def offer_file(path: Path) -> None:
    """Read the file now, so that a bad one is refused before the server starts."""
    _offered[:] = [archive.load(path)]


def offer_script(script: Path, function: str) -> None:
    """Run the user's function, and offer its (model, data) as a run."""
    from engine.models.own.script import call_script
    from engine.workspace.adoption import adopt

    _offered[:] = [adopt(*call_script(script, function), script.stem)]


def offered_work() -> Work | None:
    return _offered[0] if _offered else None
