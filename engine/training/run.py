"""The record of a trained model: plain data, which pages can show without importing torch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from engine.graphs.arrays import Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph
from engine.options import Value

FEATURES_ONLY = "features only"
"""The name of the baseline that ignores edges."""

Scores = dict[str, float]
"""By metric; the first is the headline one. Empty where a part of the split is empty."""


@dataclass(frozen=True)
class Settings:
    """Everything, beside the graph, that fixes the result."""

    model: str
    task: str
    seed: int
    options: dict[str, Value]
    """Every model and training option, so that a change of defaults never alters a saved run."""


@dataclass(frozen=True)
class Objective:
    """What a network's outputs mean."""

    kind: Literal["classes", "multi-label", "regression"]
    names: tuple[str, ...]
    """One for each output: the classes, the labels, or the quantity."""
    mean: float = 0.0
    spread: float = 1.0

    def interpret(self, outputs: Floats) -> Floats:
        """Raw outputs as probabilities, or as values in the label's own unit."""
        if self.kind == "classes":
            return special.softmax(outputs.astype(np.float64), axis=-1)
        if self.kind == "multi-label":
            return special.expit(outputs.astype(np.float64))
        return outputs.astype(np.float64) * self.spread + self.mean


@dataclass(frozen=True)
class Epoch:
    """One point of the curves. The validation figures are None when nothing is held out."""

    train_loss: float
    train_score: float | None = None
    validation_loss: float | None = None
    validation_score: float | None = None


@dataclass(frozen=True)
class Baseline:
    name: str
    test: Scores


@dataclass(frozen=True, eq=False)
class Snapshot:
    epoch: int
    """0 is before any training."""
    weights: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Run:
    graph: Graph
    settings: Settings
    encoding: Encoding
    objective: Objective
    split: Ints
    """A `Part` for each item of the task: each node, edge or graph."""
    weights: dict[str, Floats]
    predictions: Floats
    """Shape (items, outputs), from the kept epoch, as `Objective.interpret` gives them."""
    history: tuple[Epoch, ...]
    best_epoch: int
    """The epoch whose weights were kept, counted from 1."""
    train: Scores
    validation: Scores
    test: Scores
    device: str
    seconds: float
    baselines: tuple[Baseline, ...] = ()
    notes: tuple[str, ...] = ()
    snapshots: tuple[Snapshot, ...] = ()
    """From before the kept epoch. A large model has fewer, or none."""
