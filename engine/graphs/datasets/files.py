"""Finds a data set's files, or downloads them."""

import shutil
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.locations import data_folder, home_folder

_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class DataFiles:
    folder: str
    """Below HOPSCOPE_DATA, or below the folder of downloads."""
    names: tuple[str, ...]
    addresses: Callable[[], Sequence[str]]
    """Of the files, or of zips that hold them. Called late, since it may import PyG."""

    @property
    def download_folder(self) -> Path:
        return home_folder() / "data" / self.folder

    def find(self) -> Path | None:
        """The folder that already holds every file, if there is one."""
        provided = data_folder()
        folders = [*([provided / self.folder] if provided else []), self.download_folder]
        return next((one for one in folders if not self._missing_from(one)), None)

    def read(self, title: str, load: Callable[[Path], Graph]) -> Graph:
        folder = self.find() or self._download(title)
        try:
            return load(folder)
        # The parsers are other people's, and a damaged file can make them raise anything.
        except Exception as error:
            raise UserError(
                f"The files of {title} in {folder} cannot be read ({error}). "
                "Replace them, or delete them to have them downloaded again."
            ) from error

    def _missing_from(self, folder: Path) -> list[str]:
        return [name for name in self.names if not (folder / name).is_file()]

    def _download(self, title: str) -> Path:
        """Each file appears whole or not at all, so a kill or a second download does no harm."""
        folder, addresses = self.download_folder, self.addresses()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                for address in addresses:
                    self._fetch(address, Path(scratch))
                if missing := self._missing_from(Path(scratch)):
                    raise FileNotFoundError(f"the download holds no {missing[0]}")
                for name in self.names:
                    Path(scratch, name).replace(folder / name)
        except (OSError, HTTPException, zipfile.BadZipFile) as error:
            raise UserError(
                f"{title} could not be downloaded ({getattr(error, 'reason', error)}). Check the "
                f"connection, or put {', '.join(self.names)} in {folder}, or in {self.folder} "
                "below the folder that HOPSCOPE_DATA names. "
                f"They come from {' and '.join(_origins(addresses))}"
            ) from error
        return folder

    def _fetch(self, address: str, folder: Path) -> None:
        # PyG's `download_url` skips the certificate check, and Planetoid's files are pickles.
        path = folder / PurePosixPath(address).name
        with (
            urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response,
            path.open("wb") as file,
        ):
            shutil.copyfileobj(response, file)
            # Reading in pieces does not raise when the connection drops early.
            if response.length:
                raise ConnectionError("the connection closed early")
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                for entry in archive.namelist():
                    if (name := PurePosixPath(entry).name) in self.names:
                        (folder / name).write_bytes(archive.read(entry))


def _origins(addresses: Sequence[str]) -> list[str]:
    """A lone address in full; for several, the folders that hold them."""
    if len(addresses) == 1:
        return list(addresses)
    return list(dict.fromkeys(address.rpartition("/")[0] for address in addresses))
