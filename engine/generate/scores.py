"""How samples compare with held-out graphs, beside what chance and the training set achieve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.generate.mmd import Discrepancy, discrepancy
from engine.generate.shapes import Shape


@dataclass(frozen=True)
class Scores:
    """Each is an MMD against the same held-out graphs."""

    generated: Discrepancy
    random_baseline: Discrepancy
    training_set: Discrepancy

    @property
    def verdict(self) -> str:
        ours, chance, floor = self.generated, self.random_baseline, self.training_set
        names = ("degree", "clustering")
        won = [name for name in names if getattr(ours, name) < getattr(chance, name)]
        lost = [name for name in names if name not in won]
        if not lost:
            return "It beats the random baseline on both degree and clustering."
        said = (
            f"It beats the random baseline on {won[0]}, but not on {lost[0]}."
            if won
            else "It beats the random baseline on neither degree nor clustering."
        )
        if blind := [name for name in lost if getattr(floor, name) >= getattr(chance, name)]:
            said += f" On {' and '.join(blind)}, the training graphs do not beat it either."
        return said


def score(
    samples: Sequence[Shape],
    baseline: Sequence[Shape],
    training: Sequence[Shape],
    held_out: Sequence[Shape],
) -> Scores:
    return Scores(*(discrepancy(graphs, held_out) for graphs in (samples, baseline, training)))


def erdos_renyi(like: Sequence[Shape], count: int, rng: np.random.Generator) -> list[Shape]:
    """Random graphs, each of the size and expected density of one of these, taken in turn."""
    shapes = []
    for turn in range(count):
        model = like[turn % len(like)]
        density = np.count_nonzero(model.links) / (model.size * (model.size - 1))
        upper = np.triu(rng.random(model.links.shape) < density, 1)
        shapes.append(Shape(np.ones(model.size, dtype=np.int64), (upper | upper.T).astype(np.int8)))
    return shapes
