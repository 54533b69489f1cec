"""One user's generators, in training or trained, and the drawing that one is asked to complete."""

from __future__ import annotations

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import safetensors.numpy
from safetensors import SafetensorError, safe_open

from engine.errors import UserError
from engine.generate.result import GenerationProgress, Recipe, TrainedGenerator
from engine.generate.train import train_generator
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import History
from engine.graphs.record import Graph
from engine.workspace import archive, codec
from engine.workspace.files import replacing
from engine.workspace.workers import Job, Lane

DRAFT_STEPS = 150
"""Enough to see a generator learn, in a few seconds."""
_KEPT = 6
_LARGEST_SAVED_BYTES = 8_000_000
_UNREADABLE = (OSError, SafetensorError, LookupError, TypeError, ValueError, RuntimeError)


@cache
def built_in(name: str) -> Graph:
    return load_dataset(name)


class Attempt:
    """One recipe on one collection: a running `job`, then either `trained` or `error`."""

    def __init__(self, recipe: Recipe, trained: TrainedGenerator | None = None) -> None:
        self.recipe, self.trained = recipe, trained
        self.job: Job[GenerationProgress, TrainedGenerator] | None = None
        self.error: str | None = None
        self._progress: GenerationProgress | None = None

    @property
    def progress(self) -> GenerationProgress | None:
        """The same object until the next checkpoint, so that pictures of it can be kept."""
        job, seen = self.job, self._progress
        latest = job.progress if job else None
        if latest and len(latest.history) > (len(seen.history) if seen else 0):
            self._progress = latest
        return self._progress

    def cancel(self) -> None:
        if job := self.job:
            job.cancel()


class Studio:
    """Outlives a tab. The drawings outlive the server, and with `caches` so do the generators."""

    def __init__(self, workers: Lane, folder: Path, caches: bool = True) -> None:
        self._workers, self._folder, self._caches = workers, folder, caches
        self._attempts: dict[str, Attempt] = {}
        self._sketches: dict[bool, History] = {}
        self._lock = threading.RLock()
        self.collection: Graph | None = None
        """The last collection that was on the desk; it stays on offer while a sample is there."""

    def attempt(
        self, collection: Graph, recipe: Recipe, device: str = "auto", *, again: bool = False
    ) -> Attempt:
        """Found or started. With `again`, one that failed or was cancelled starts anew."""
        key = _key(collection, recipe, device)
        with self._lock:
            attempt = self._attempts.pop(key, None)
            if attempt is None or (again and attempt.error):
                attempt = self._restored(key) or self._started(key, collection, recipe, device)
            self._keep(key, attempt)
            return attempt

    def adopt(self, collection: Graph, trained: TrainedGenerator) -> None:
        """Answer its recipe with a generator that was trained elsewhere."""
        key = _key(collection, trained.recipe, "auto")
        with self._lock:
            if previous := self._attempts.pop(key, None):
                previous.cancel()
            # A copy, since it will cache its network, and the original still travels to workers.
            self._keep(key, Attempt(trained.recipe, replace(trained)))

    def sketch(self, molecular: bool) -> History | None:
        """The drawing to complete. There is one for molecules, and one for other graphs."""
        if molecular not in self._sketches:
            with suppress(UserError):
                if isinstance(saved := archive.load(self._sketch_path(molecular)), Graph):
                    self._sketches[molecular] = History(saved)
        return self._sketches.get(molecular)

    def redraw(self, sketch: History) -> None:
        self._sketches[sketch.graph.molecular] = sketch
        archive.save(sketch.graph, self._sketch_path(sketch.graph.molecular))

    def _keep(self, key: str, attempt: Attempt) -> None:
        self._attempts[key] = attempt
        if len(self._attempts) > _KEPT:
            self._attempts.pop(next(iter(self._attempts))).cancel()

    def _started(self, key: str, collection: Graph, recipe: Recipe, device: str) -> Attempt:
        for other in self._attempts.values():
            if other.recipe.generator == recipe.generator:
                other.cancel()
        attempt = Attempt(recipe)
        job = attempt.job = self._workers.start(train_generator, collection, recipe, device)

        def collect(_: object) -> None:
            try:
                trained = attempt.trained = job.result()
            except UserError as error:
                attempt.error = str(error)
            else:
                if self._caches:
                    self._save(key, trained)
            finally:
                attempt.job = None

        job.future.add_done_callback(collect)
        return attempt

    def _save(self, key: str, trained: TrainedGenerator) -> None:
        """A cache: whatever is not saved, the same seed makes again."""
        arrays: codec.Arrays = {}
        record = json.dumps(codec.encode(trained, arrays))
        content = safetensors.numpy.save(arrays, {"record": record})
        if len(content) > _LARGEST_SAVED_BYTES:
            return
        with suppress(UserError, OSError):
            with replacing(self._path(key)) as file:
                file.write(content)
            saved = sorted(self._folder.glob("*.safetensors"), key=lambda one: one.stat().st_mtime)
            for old in saved[:-_KEPT]:
                old.unlink()

    def _restored(self, key: str) -> Attempt | None:
        with suppress(*_UNREADABLE), safe_open(self._path(key), "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            trained = codec.decode(TrainedGenerator, json.loads(file.metadata()["record"]), arrays)
            # Weights that another version saved may not fit the network.
            _ = trained.network
            return Attempt(trained.recipe, trained)
        return None

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.safetensors"

    def _sketch_path(self, molecular: bool) -> Path:
        return self._folder / f"{'molecule' if molecular else 'sketch'}{archive.SUFFIX}"


def _key(collection: Graph, recipe: Recipe, device: str) -> str:
    described = json.dumps([archive.fingerprint(collection), asdict(recipe), device])
    return hashlib.sha256(described.encode()).hexdigest()[:32]
