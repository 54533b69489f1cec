"""A file's name and bytes, and the ways to open them."""

from __future__ import annotations

import gzip
import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from charset_normalizer import CharsetMatch, from_bytes

from engine.errors import UserError
from engine.graphs import limits

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932"]
"""With cp1250 among them, the detector takes many Western European files for it."""
_PACKING_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> Upload:
        path = Path(path)
        try:
            if path.is_dir():
                raise UserError(f"'{path}' is a folder. Choose a file in it, or zip it.")
            limits.check_bytes(path.name, path.stat().st_size)
            with path.open("rb") as file:
                return cls(path.name, file.read(limits.MAX_BYTES + 1))
        except FileNotFoundError:
            raise UserError(f"There is no file '{path}'. Check its name and folder.") from None
        except OSError as error:
            raise UserError(f"'{path}' cannot be opened: {error.strerror}.") from None

    @classmethod
    def from_text(cls, text: str, name: str = "Pasted text") -> Upload:
        return cls(name, text.encode("utf-8-sig", errors="replace"))

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_zip(self) -> bool:
        return self.content.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    @cached_property
    def text(self) -> str:
        """The content as text, with every line end a line feed."""
        return str(self._decoded).replace("\r\n", "\n").replace("\r", "\n")

    @property
    def code_page(self) -> str | None:
        """The guess that `text` rests on, unless the file is in Unicode."""
        names = self._decoded.could_be_from_charset
        is_unicode = any(name.startswith("utf") for name in names)
        return None if is_unicode else names[0].removeprefix("cp")

    @cached_property
    def _decoded(self) -> CharsetMatch:
        matches = from_bytes(self.content, cp_isolation=_ENCODINGS, threshold=math.inf)
        # Valid UTF-8 is no accident, however untidy a table of names looks to the detector.
        match = min(matches, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
        if match is None or "\0" in str(match):
            raise UserError(
                f"'{self.name}' is a binary file of a kind that cannot be read. "
                "Save the graph as CSV, xlsx, GraphML, GEXF or JSON."
            )
        return match

    def unwrapped(self) -> Upload:
        """This file, or the one inside it if it is gzipped; refused if too large or empty."""
        limits.check_bytes(self.name, len(self.content))
        file = self
        if self.content.startswith(b"\x1f\x8b"):
            with self.parsing("gzip", *_PACKING_ERRORS):
                content = gzip.GzipFile(fileobj=io.BytesIO(self.content)).read(limits.MAX_BYTES + 1)
            limits.check_bytes(self.name, len(content), unpacked=True)
            file = Upload(self.stem if self.suffix == ".gz" else self.name, content)
        if not file.content.strip():
            raise UserError(f"'{self.name}' is empty. Choose a file that holds a graph.")
        return file

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        """The open zip. Its declared sizes can be trusted, since zipfile reads no further."""
        with (
            self.parsing("zip", *_PACKING_ERRORS),
            zipfile.ZipFile(io.BytesIO(self.content)) as archive,
        ):
            size = sum(entry.file_size for entry in archive.infolist())
            limits.check_bytes(self.name, size, unpacked=True)
            yield archive

    @contextmanager
    def parsing(self, kind: str, *errors: type[Exception]) -> Iterator[None]:
        """Report a parser's errors as damage to this file."""
        try:
            yield
        except UserError:
            raise
        except errors as error:
            raise self.damaged(kind, str(error)) from error

    def damaged(self, kind: str, detail: str) -> UserError:
        detail = " ".join(detail.split())[:160].rstrip(".")
        return UserError(
            f"'{self.name}' cannot be read as {kind}{f' ({detail})' if detail else ''}. "
            "It may be damaged or cut short: save or download it again."
        )
