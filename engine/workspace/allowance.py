"""A bound on what a folder stores. Reaching it refuses the new file, and deletes nothing."""

from __future__ import annotations

import threading
from contextlib import suppress
from pathlib import Path

from engine.errors import UserError

MEGABYTE = 1_000_000
# So that a bound on the size bounds the number of files too.
_LEAST_BYTES_A_FILE = MEGABYTE // 4


class Allowance:
    def __init__(
        self, folder: Path, megabytes: float, refusal: str, within: Allowance | None = None
    ) -> None:
        self.megabytes = megabytes
        self._folder, self._refusal, self._within = folder, refusal, within
        self._lock = threading.Lock()
        self._used_at_most: int | None = None

    def used_bytes(self) -> int:
        return sum(map(_cost, self._folder.rglob("*.hopscope")))

    def claim(self, draft: Path, path: Path) -> None:
        """Let `draft` take the place of `path`, or raise a UserError."""
        growth, limit = _cost(draft) - _cost(path), self.megabytes * MEGABYTE
        if growth <= 0:
            return
        with self._lock:
            # Deleting is not tallied, so the folder is measured again before any refusal.
            if self._used_at_most is None or self._used_at_most + growth > limit:
                self._used_at_most = self.used_bytes()
            if self._used_at_most + growth > limit:
                raise UserError(self._refusal)
            self._used_at_most += growth
        if self._within is not None:
            self._within.claim(draft, path)


def _cost(path: Path) -> int:
    with suppress(FileNotFoundError):
        return max(path.stat().st_size, _LEAST_BYTES_A_FILE)
    return 0
