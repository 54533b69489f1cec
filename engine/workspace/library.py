"""One user's saved graphs and runs: a folder of .hopscope files."""

from __future__ import annotations

import hashlib
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.workspace import archive
from engine.workspace.allowance import Allowance
from engine.workspace.archive import About, Work

_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Entry:
    id: str
    about: About
    saved: datetime


class Library:
    def __init__(self, folder: Path, allowance: Allowance | None = None) -> None:
        self._folder, self.allowance = folder, allowance

    def entries(self) -> list[Entry]:
        return list_entries(self._folder, _ID)

    def save(self, work: Work, entry_id: str | None = None, title: str | None = None) -> str:
        """Save as a new entry, or over an existing one. Gives the entry's id."""
        entry_id = entry_id or secrets.token_hex(8)
        archive.save(work, self._path(entry_id), title, self.allowance)
        return entry_id

    def save_once(self, work: Work, title: str | None = None) -> str:
        """As `save`, unless this same work was saved this way and has not been edited since."""
        digest = archive.digest(work)
        while self._path(entry_id := digest[:16]).exists():
            if self._still_holds(entry_id, work):
                return entry_id
            digest = hashlib.sha256(digest.encode()).hexdigest()
        return self.save(work, entry_id, title)

    def load(self, entry_id: str) -> Work:
        return archive.load(self._existing(entry_id))

    def download(self, entry_id: str) -> bytes:
        return self._existing(entry_id).read_bytes()

    def upload(self, name: str, content: bytes) -> str:
        """Check a file, and keep it as a new entry."""
        return self.save(archive.load(content, name), title=archive.read_about(content, name).title)

    def rename(self, entry_id: str, title: str) -> str:
        """Gives the title that the work had of itself, which for a graph is its name."""
        if not title.strip():
            raise UserError("A name cannot be empty. Type one.")
        work = self.load(entry_id)
        old_title = archive.describe(work).title
        if isinstance(work, Graph):
            work = replace(work, name=title.strip())
        self.save(work, entry_id, title.strip())
        return old_title

    def delete(self, entry_id: str) -> None:
        self._path(entry_id).unlink(missing_ok=True)

    def move_out(self, entry_id: str, path: Path) -> None:
        """As `delete`, but keep the file elsewhere. It needs no free space."""
        with suppress(FileNotFoundError):
            self._path(entry_id).replace(path)

    def _still_holds(self, entry_id: str, work: Work) -> bool:
        with suppress(UserError):
            saved = self.load(entry_id)
            if isinstance(saved, Graph) and isinstance(work, Graph):
                return archive.same_content(saved, work)
            return type(saved) is type(work)
        return False

    def _path(self, entry_id: str) -> Path:
        if not _ID.fullmatch(entry_id):
            raise _gone()
        return self._folder / f"{entry_id}{archive.SUFFIX}"

    def _existing(self, entry_id: str) -> Path:
        path = self._path(entry_id)
        if not path.is_file():
            raise _gone()
        return path


def list_entries(folder: Path, ids: re.Pattern[str]) -> list[Entry]:
    """The newest first. A file that cannot be read is listed too, with the reason."""
    entries = []
    for path in folder.glob(f"*{archive.SUFFIX}"):
        entry_id = path.name.partition(".")[0]
        # Another tab may delete it meanwhile.
        with suppress(FileNotFoundError):
            if ids.fullmatch(entry_id):
                status = path.stat()
                about = _about(path, (status.st_ino, status.st_mtime_ns, status.st_size))
                entries.append(Entry(entry_id, about, datetime.fromtimestamp(status.st_mtime)))
    return sorted(entries, key=lambda entry: entry.saved, reverse=True)


@lru_cache(maxsize=4096)
def _about(path: Path, _version: tuple[int, ...]) -> About:
    try:
        return archive.read_about(path)
    except UserError as error:
        return About("graph", "Unreadable file", str(error))


def _gone() -> UserError:
    return UserError("That saved work is not in your library. It may have been deleted.")
