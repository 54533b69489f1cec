"""States in two or three dimensions. A row of NaN stays one."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from engine.graphs.arrays import Floats

Method = Literal["PCA", "t-SNE"]
Report = Callable[[float], None]

_TSNE_INPUT_WIDTH = 50
_FEWEST_FOR_TSNE = 5
_ITERATIONS = 750
_ITERATIONS_FROM_A_START = 300


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats
    axes: tuple[str, ...]


def project(states: Floats, method: Method, dimensions: int, report: Report) -> Projection:
    if method == "t-SNE" and suits_tsne(states):
        axes = tuple(f"t-SNE {axis + 1}" for axis in range(dimensions))
        return Projection(tsne(states, dimensions, report), axes)
    points, shares = principal_components(states, dimensions)
    return Projection(
        points, tuple(f"PC {axis + 1} ({share:.0%})" for axis, share in enumerate(shares))
    )


def principal_components(states: Floats, count: int) -> tuple[Floats, Floats]:
    """The coordinates, and each one's share of the variance. Those past the rank are zero."""
    known = np.isfinite(states).all(axis=1)
    points, shares = np.full((len(states), count), np.nan), np.zeros(count)
    points[known] = 0
    if known.any():
        centred = states[known] - states[known].mean(axis=0, dtype=np.float64)
        left, sizes, _ = randomized_svd(centred, min(count, *centred.shape), random_state=0)
        points[known, : len(sizes)] = left * sizes
        shares[: len(sizes)] = sizes**2 / (np.square(centred).sum() or 1)
    return points, shares


def suits_tsne(states: Floats) -> bool:
    known = states[np.isfinite(states).all(axis=1)]
    return len(known) >= _FEWEST_FOR_TSNE and bool((known != known[0]).any())


def tsne(states: Floats, dimensions: int, report: Report, start: Floats | None = None) -> Floats:
    """From `start`, if given, it only settles the points, so that they stay near their places.

    It borrows standard output, so it belongs in a worker.
    """
    reduced = principal_components(states, _TSNE_INPUT_WIDTH)[0]
    known = np.isfinite(reduced[:, 0])
    points = reduced[:, :dimensions].copy()
    iterations = _ITERATIONS if start is None else _ITERATIONS_FROM_A_START
    # The jitter parts equal states, and lifts a flat start into the dimensions that it lacks.
    jitter = np.random.default_rng(0).normal(size=points.shape) * 1e-6
    first = 1e-4 * points / points[known, 0].std() if start is None else np.nan_to_num(start)
    model = TSNE(
        dimensions,
        perplexity=min(30, (known.sum() - 1) / 3),
        early_exaggeration=12 if start is None else 1,
        learning_rate=max(known.sum() / 48, 2),
        max_iter=iterations,
        init=(first + jitter)[known],
        random_state=0,
        verbose=2,
    )
    with redirect_stdout(_IterationLog(lambda done: report(done / iterations))):
        points[known] = model.fit_transform(reduced[known])
    return points


class _IterationLog(io.StringIO):
    """scikit-learn's t-SNE tells its progress only by printing it."""

    def __init__(self, on_iteration: Callable[[int], None]) -> None:
        super().__init__()
        self._on_iteration = on_iteration

    def write(self, text: str) -> int:
        if found := re.search(r"Iteration (\d+)", text):
            self._on_iteration(int(found[1]))
        return len(text)
