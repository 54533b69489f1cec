"""How a task declares itself, and what the training loop asks of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.graphs.arrays import Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Column
from engine.models.declaration import ARCHITECTURES, Sizes
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.registry import Registry
from engine.training.run import Baseline, Objective, Scores, Settings
from engine.training.target import Target


@dataclass(frozen=True)
class Evaluation:
    """How the network stands after an epoch. Validation figures are None if nothing is held out."""

    outputs: Tensor
    """Raw, one row an item."""
    train_score: float | None
    validation_loss: float | None
    validation_score: float | None


class Experiment(ABC):
    """One task on one graph, ready to train: its split, its tensors and its loss."""

    split: Ints
    encoding: Encoding
    objective: Objective
    notes: tuple[str, ...] = ()

    @abstractmethod
    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        """The loss of each step of one epoch. The loop updates the weights between them."""

    @abstractmethod
    def evaluate(self, network: nn.Module) -> Evaluation:
        """Called after each epoch, so it may not look at the test labels."""

    @abstractmethod
    def scores(self, predictions: Floats, part: Part) -> Scores: ...

    @abstractmethod
    def simple_baselines(self) -> tuple[Baseline, ...]:
        """What can be had with no network."""

    def predict(self, network: nn.Module) -> Floats:
        """The final prediction for every item."""
        return self.objective.interpret(self.evaluate(network).outputs.cpu().numpy())


class Task(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    item: ClassVar[str]
    """What gets a prediction: "node", "edge" or "graph"."""
    defaults: ClassVar[Mapping[str, Value]] = {}

    @abstractmethod
    def refusal(self, graph: Graph) -> str | None:
        """Why this graph does not allow the task, if it does not."""

    @abstractmethod
    def label(self, graph: Graph) -> Column | None:
        """The truth for each item, where there is one."""

    @abstractmethod
    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment: ...

    @abstractmethod
    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        """The single graph that holds the target, and the nodes whose states decide it."""

    @abstractmethod
    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        """The raw outputs for the one target that these nodes decide."""

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        """A fresh network for the training graph."""
        architecture = ARCHITECTURES[settings.model]
        member_sizes = np.bincount(graph.members.of_node) if graph.members else [graph.node_count]
        sizes = Sizes(
            features=len(encoding.feature_names),
            outputs=outputs,
            per_graph=self.item == "graph",
            edge_features=len(encoding.edge_feature_names),
            relations=len(encoding.relations),
            inner_features=len(encoding.inner.feature_names) if encoding.inner else 0,
            nodes=int(max(member_sizes)),
        )
        return architecture.build(architecture.options.picked_from(settings.options), sizes)


# mypy wants a concrete class here, though the registry only calls isinstance with it.
TASKS: Registry[Task] = Registry(Task, "engine.training.tasks", "task")  # type: ignore[type-abstract]
