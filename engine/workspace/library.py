"""One user's saved graphs and runs: a folder of .hopscope files."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.workspace import archive
from engine.workspace.archive import About, Work

_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Entry:
    id: str
    about: About
    saved: datetime


class Library:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def entries(self) -> list[Entry]:
        """The newest first. A file that cannot be read is listed too, with the reason."""
        paths = (
            path for path in self._folder.glob(f"*{archive.SUFFIX}") if _ID.fullmatch(path.stem)
        )
        return sorted(map(_entry, paths), key=lambda entry: entry.saved, reverse=True)

    def save(self, work: Work, entry_id: str | None = None, title: str | None = None) -> str:
        """Save as a new entry, or over an existing one. Gives the entry's id."""
        entry_id = entry_id or secrets.token_hex(8)
        archive.save(work, self._path(entry_id), title)
        return entry_id

    def load(self, entry_id: str) -> Work:
        return archive.load(self._existing(entry_id))

    def download(self, entry_id: str) -> bytes:
        return self._existing(entry_id).read_bytes()

    def upload(self, name: str, content: bytes) -> str:
        """Check a file, and keep it as a new entry."""
        return self.save(archive.load(content, name), title=archive.read_about(content, name).title)

    def rename(self, entry_id: str, title: str) -> None:
        if not title.strip():
            raise UserError("A name cannot be empty. Type one.")
        work = self.load(entry_id)
        if isinstance(work, Graph):
            work = replace(work, name=title.strip())
        self.save(work, entry_id, title.strip())

    def delete(self, entry_id: str) -> None:
        self._path(entry_id).unlink(missing_ok=True)

    def _path(self, entry_id: str) -> Path:
        if not _ID.fullmatch(entry_id):
            raise _gone()
        return self._folder / f"{entry_id}{archive.SUFFIX}"

    def _existing(self, entry_id: str) -> Path:
        path = self._path(entry_id)
        if not path.is_file():
            raise _gone()
        return path


def _entry(path: Path) -> Entry:
    try:
        about = archive.read_about(path)
    except UserError as error:
        about = About("graph", "Unreadable file", str(error))
    return Entry(path.stem, about, datetime.fromtimestamp(path.stat().st_mtime))


def _gone() -> UserError:
    return UserError("That saved work is not in your library. It may have been deleted.")
