"""Writing a file so that a crash leaves either the old one or the new one, whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from engine.errors import UserError
from engine.workspace.allowance import Allowance


@contextmanager
def replacing(path: Path, allowance: Allowance | None = None) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once all of it is on the disk."""
    draft = path.parent / f".{secrets.token_hex(8)}.draft"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if allowance is not None:
                allowance.claim(draft, path)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"'{path.name}' could not be saved: {error.strerror}. Check the folder and the free "
            "space on its disk. What was saved before is unharmed."
        ) from error
