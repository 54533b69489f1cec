"""Frozen copies of work that anyone with the token may open. They lie in their owner's folder."""

from __future__ import annotations

import re
import secrets
import threading
from itertools import chain
from pathlib import Path

from engine.errors import UserError
from engine.locations import home_folder
from engine.workspace import archive
from engine.workspace.allowance import Allowance
from engine.workspace.archive import SUFFIX, Work
from engine.workspace.library import Entry, list_entries

_TOKEN = re.compile(r"[0-9a-f]{32}")
_FOLDER = "shares"


class Shares:
    """A share is the file TOKEN.DIGEST.hopscope."""

    def __init__(self, owner: Path, allowance: Allowance | None = None) -> None:
        self._folder, self._allowance = owner / _FOLDER, allowance
        self._lock = threading.Lock()

    def publish(self, work: Work) -> str:
        """An unguessable token for this work, the same each time until it is withdrawn."""
        ending = f".{archive.digest(work)[:32]}{SUFFIX}"
        with self._lock:
            for path in self._folder.glob(f"*{ending}"):
                return path.name.removesuffix(ending)
            token = secrets.token_hex(16)
            archive.save(work, self._folder / f"{token}{ending}", allowance=self._allowance)
            return token

    def fetch(self, token: str) -> Work:
        """The work behind a token, whoever on this server published it."""
        if _TOKEN.fullmatch(token):
            home, name = home_folder(), f"{token}.*{SUFFIX}"
            for path in chain(
                self._folder.glob(name),
                home.glob(f"work/{_FOLDER}/{name}"),
                home.glob(f"visitors/*/{_FOLDER}/{name}"),
            ):
                return archive.load(path, "The shared work")
        raise UserError(
            "This link's work is not on this server. The link may be cut short or made on another "
            "server, or its owner has withdrawn it. Ask them for a new one."
        )

    def entries(self) -> list[Entry]:
        """The owner's shares, each with its token as its id."""
        return list_entries(self._folder, _TOKEN)

    def withdraw(self, token: str) -> None:
        """The link stops working. Copies that others have opened stay theirs."""
        if _TOKEN.fullmatch(token):
            for path in self._folder.glob(f"{token}.*{SUFFIX}"):
                path.unlink(missing_ok=True)
