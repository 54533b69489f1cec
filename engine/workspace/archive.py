"""The .hopscope file: a zip of JSON and safetensors that holds a run, or a graph alone."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import BinaryIO, Literal
from weakref import WeakKeyDictionary

import safetensors.numpy
from safetensors import SafetensorError

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.training.run import Run
from engine.workspace import codec
from engine.workspace.allowance import Allowance
from engine.workspace.files import replacing
from engine.workspace.soundness import check_graph, check_run

SUFFIX = ".hopscope"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2 * 1024**3
_ABOUT, _RECORD, _ARRAYS = "about.json", "record.json", "arrays.safetensors"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SafetensorError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    OSError,
)

Work = Graph | Run
_fingerprints: WeakKeyDictionary[Graph, str] = WeakKeyDictionary()


@dataclass(frozen=True)
class About:
    """What a list of saved work shows, readable without the rest of the file."""

    kind: Literal["graph", "run"]
    title: str
    summary: str


def save(
    work: Work, path: Path, title: str | None = None, allowance: Allowance | None = None
) -> None:
    with replacing(path, allowance) as file:
        _write(work, file, title)


def to_bytes(work: Work, title: str | None = None) -> bytes:
    buffer = io.BytesIO()
    _write(work, buffer, title)
    return buffer.getvalue()


def read_about(source: Path | bytes, name: str | None = None) -> About:
    with _opened(source, name) as (_, about):
        return about


def load(source: Path | bytes, name: str | None = None) -> Work:
    with _opened(source, name) as (archive, about):
        arrays = safetensors.numpy.load(archive.read(_ARRAYS))
        stored = json.loads(archive.read(_RECORD))
        if about.kind == "graph":
            graph: Graph = codec.decode(Graph, stored, arrays)
            check_graph(graph)
            return graph
        run: Run = codec.decode(Run, stored, arrays)
        check_run(run)
        return run


def load_run(path: Path) -> Run:
    work = load(path)
    if not isinstance(work, Run):
        raise UserError(f"'{path.name}' holds a graph and no trained model. Train on it first.")
    return work


def same_content(first: Graph, second: Graph) -> bool:
    return first is second or fingerprint(first) == fingerprint(second)


def fingerprint(graph: Graph) -> str:
    """A hash of all that a model can see, so neither positions nor the graph's name."""
    if graph not in _fingerprints:
        seen = replace(graph, name="", notes=(), positions=None, spent_edge_ids=0, node_origins=())
        _fingerprints[graph] = digest(seen)
    return _fingerprints[graph]


def digest(work: Work) -> str:
    """A hash of all that its file would hold."""
    arrays: codec.Arrays = {}
    hashed = hashlib.sha256(json.dumps(codec.encode(work, arrays)).encode())
    for array in arrays.values():
        hashed.update(array.data)
    return hashed.hexdigest()


def describe(work: Work, title: str | None = None) -> About:
    if isinstance(work, Graph):
        size = f"{work.node_count:,} nodes, {work.edge_count:,} edges"
        graphs = f"{work.graph_count:,} graphs, " if work.graph_count > 1 else ""
        return About("graph", title or work.name, graphs + size)
    settings = work.settings
    parts = [f"{settings.task} task", f"seed {settings.seed}"]
    parts += [f"test {metric} {value:.3f}" for metric, value in list(work.test.items())[:1]]
    return About("run", title or f"{settings.model} on {work.graph.name}", ", ".join(parts))


def _write(work: Work, file: BinaryIO, title: str | None) -> None:
    arrays: codec.Arrays = {}
    record = codec.encode(work, arrays)
    about = {"format": "hopscope", "version": FORMAT_VERSION, **asdict(describe(work, title))}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_ABOUT, json.dumps(about, indent=1))
        archive.writestr(_RECORD, json.dumps(record))
        archive.writestr(_ARRAYS, safetensors.numpy.save(arrays))


@contextmanager
def _opened(source: Path | bytes, name: str | None) -> Iterator[tuple[zipfile.ZipFile, About]]:
    """The open file, past its size and version checks. Any damage found in it is a UserError."""
    if isinstance(source, Path):
        name = name or source.name
        if not source.is_file():
            raise UserError(f"There is no file '{source}'. Check the path.")
    try:
        with zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 1024**3
                raise UserError(f"'{name}' unpacks to more than the limit of {limit} GB.")
            stored = json.loads(archive.read(_ABOUT))
            if stored["version"] > FORMAT_VERSION:
                raise UserError(
                    f"'{name}' was saved by a newer Hopscope (format {stored['version']}; this "
                    f"one reads up to {FORMAT_VERSION}). Upgrade Hopscope to open it."
                )
            about = {key: stored[key] for key in ("kind", "title", "summary")}
            yield archive, codec.decode(About, {"record": "About", **about}, {})
    except _DAMAGE as error:
        raise UserError(
            f"'{name}' is not a Hopscope file, or it is cut short or damaged. "
            "Save or download it again."
        ) from error
