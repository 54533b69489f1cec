"""Arrays that are slow to compute, kept on disk between runs."""

import hashlib
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.locations import home_folder

Arrays = tuple[NDArray[Any], ...]


def cached_arrays(topic: str, inputs: bytes, compute: Callable[[], Arrays]) -> Arrays:
    """The result of `compute`, read back from disk if it has run on these `inputs` before."""
    path = home_folder() / "cache" / topic / f"{hashlib.sha256(inputs).hexdigest()[:32]}.npz"
    unreadable = suppress(OSError, ValueError, EOFError, zipfile.BadZipFile)
    with unreadable, path.open("rb") as file, np.load(file) as stored:
        return tuple(stored.values())
    arrays = compute()
    # A full or read-only disk costs only the time to compute them again.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            np.savez(draft, *arrays)
            draft.replace(path)
    return arrays
