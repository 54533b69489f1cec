"""Finds the lesson files, and reads no more of them than their headings."""

import re
from dataclasses import dataclass
from pathlib import Path

from engine.errors import UserError
from engine.graphs.readers import Upload
from engine.locations import app_folder, home_folder

_ORDER = re.compile(r"^\d+-")


@dataclass(frozen=True)
class Entry:
    name: str
    """The file's name, without the number that puts it in order."""
    title: str
    summary: str
    path: Path
    built_in: bool


def own_folder() -> Path:
    return home_folder() / "lessons"


def lessons() -> list[Entry]:
    """The built-in lessons, then a lecturer's own. One of the same name takes the other's place."""
    folders = ((app_folder() / "assets" / "lessons", True), (own_folder(), False))
    entries = (
        _entry(path, built_in)
        for folder, built_in in folders
        for path in sorted(folder.glob("*.txt"))
    )
    return list({entry.name: entry for entry in entries}.values())


def lines_of(path: Path) -> list[str]:
    return Upload.from_path(path).text.splitlines()


def _entry(path: Path, built_in: bool) -> Entry:
    """A file that cannot be read is still listed. Opening it says what is wrong."""
    name = _ORDER.sub("", path.stem).lower() or path.stem
    try:
        lines = [line.strip() for line in lines_of(path)]
    except UserError:
        lines = []
    opening = [line for line in lines if line and not line.startswith("//")]
    end = next((row for row, line in enumerate(opening) if line.startswith("##")), len(opening))
    title, *summary = opening[:end] or [name]
    return Entry(name, title.lstrip("# ") or name, " ".join(summary), path, built_in)
