"""A trained generator with its samples and scores, and a look at one that is still training."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import torch

from engine.generate.chemistry import Chemistry
from engine.generate.declaration import GENERATORS, GraphGenerator
from engine.generate.examples import Examples, Outline
from engine.generate.scores import Scores
from engine.generate.shapes import Sample, Shape
from engine.graphs.arrays import Floats
from engine.graphs.molecules import SMILES_COLUMN
from engine.graphs.record import Graph
from engine.graphs.stacking import collect
from engine.graphs.table import Table, Texts
from engine.options import Value


@dataclass(frozen=True)
class Recipe:
    """With the collection, all that fixes a result."""

    generator: str
    seed: int
    options: dict[str, Value]

    @classmethod
    def of(cls, generator: str, seed: int = 0, changes: Mapping[str, Any] | None = None) -> Recipe:
        declared = GENERATORS[generator]
        return cls(declared.name, seed, asdict(declared.options().updated(changes or {})))

    @property
    def declaration(self) -> GraphGenerator:
        return GENERATORS[self.generator]


@dataclass(frozen=True)
class Checkpoint:
    step: int
    train_loss: float
    validation_loss: float


@dataclass(frozen=True, eq=False)
class GenerationProgress:
    share: float
    history: tuple[Checkpoint, ...]
    samples: tuple[Shape, ...]
    """As of the last checkpoint."""


@dataclass(frozen=True, eq=False)
class TrainedGenerator:
    recipe: Recipe
    examples: Examples
    outline: Outline
    weights: dict[str, Floats]
    history: tuple[Checkpoint, ...]
    best_step: int
    samples: tuple[Sample, ...]
    smiles: tuple[str, ...]
    """For molecules, one for each sample: empty where it is not valid."""
    baseline: tuple[Shape, ...]
    scores: Scores
    chemistry: Chemistry | None
    device: str
    seconds: float

    @cached_property
    def network(self) -> Any:
        """The generator's own kind of `Network`, on the CPU."""
        declared = self.recipe.declaration
        network = declared.build(declared.options.picked_from(self.recipe.options), self.outline)
        network.load_state_dict({name: torch.tensor(one) for name, one in self.weights.items()})
        return network.eval()

    def sample_graph(self, index: int) -> Graph:
        name = f"{self.recipe.declaration.title} sample {index + 1}"
        return self.examples.vocabulary.graph_of(self.samples[index].shape, name)

    def collection(self) -> Graph:
        """All the samples, as they were scored."""
        rows = range(len(self.samples))
        name = f"{self.recipe.declaration.title} samples of {self.examples.name}"
        table = Table((Texts(SMILES_COLUMN, self.smiles),) if self.smiles else ())
        graphs = [self.sample_graph(row) for row in rows]
        gathered = collect(name, graphs, [str(row + 1) for row in rows], table)
        return replace(gathered, notes=(f"Generated with seed {self.recipe.seed}.",))
