"""Where Hopscope finds its own files, and keeps the user's."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent


def app_folder() -> Path:
    """The folder of app.py, pages/ and assets/: inside the package once installed from a wheel."""
    bundled = _PACKAGE / "_app"
    return bundled if bundled.is_dir() else _PACKAGE.parent


def home_folder() -> Path:
    """Saved work, downloads and caches."""
    return Path(os.environ.get("HOPSCOPE_HOME") or user_data_path("hopscope", appauthor=False))


def data_folder() -> Path | None:
    """A folder of data sets, possibly read-only, that is searched before any download."""
    folder = os.environ.get("HOPSCOPE_DATA")
    return Path(folder) if folder else None
