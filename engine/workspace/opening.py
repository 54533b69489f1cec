"""The work that `hopscope open` was given, which each visitor finds on their desk."""

import secrets
from contextlib import suppress
from pathlib import Path

from engine.workspace import archive
from engine.workspace.archive import Work

_offered: list[Work] = []
_THIS_SERVER = secrets.token_bytes(8)


def offer_file(path: Path) -> None:
    """Read the file now, so that a bad one is refused before the server starts."""
    _offered[:] = [archive.load(path)]


def offer_script(script: Path, function: str) -> None:
    """Run the user's function, and offer its (model, data) as a run."""
    from engine.models.own.script import call_script
    from engine.workspace.adoption import adopt

    _offered[:] = [adopt(*call_script(script, function), script.stem)]


def take_offer(folder: Path) -> Work | None:
    """The work on offer, unless the desk in this folder has had it since the server started."""
    if not _offered:
        return None
    receipt = folder / "desk" / "offered"
    with suppress(OSError):
        if receipt.is_file() and receipt.read_bytes() == _THIS_SERVER:
            return None
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_THIS_SERVER)
    return _offered[0]
