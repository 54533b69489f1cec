"""How a task declares itself, and what the training loop asks of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Column
from engine.models.abilities import outputs_and_penalty
from engine.models.declaration import ARCHITECTURES, Sizes
from engine.models.memory import require_room
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.registry import Registry
from engine.training.by_layers import goes_by_layers, outputs_by_layers
from engine.training.feeder import Batch, Feeder
from engine.training.inputs import Inputs
from engine.training.narrowing import narrows, seed_outputs
from engine.training.run import Baseline, Objective, Run, Scores, Settings
from engine.training.target import Target


class Evaluation(NamedTuple):
    """How the network stands after an epoch. A figure is None if no label or link can give it."""

    train_score: Tensor | None = None
    validation_loss: Tensor | None = None
    validation_score: Tensor | None = None


@dataclass(frozen=True, eq=False)
class Decisions:
    """The items that a batch settles, their raw outputs, and the network's own loss."""

    rows: Tensor
    outputs: Tensor
    penalty: Tensor | float


class Experiment(ABC):
    """One task on one graph, ready to train: its split, its tensors and its loss."""

    split: Ints
    encoding: Encoding
    objective: Objective
    whole: Feeder
    """Gives all that the finished model sees."""
    notes: tuple[str, ...] = ()

    @abstractmethod
    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        """The loss of each step of one epoch. The loop updates the weights between them."""

    def evaluate(self, network: nn.Module) -> Evaluation:
        """Called after each epoch, so it may not look at the test labels, nor wait for a GPU."""
        return Evaluation()

    @abstractmethod
    def predict(self, network: nn.Module) -> Floats:
        """The prediction for every item."""

    @abstractmethod
    def scores(self, predictions: Floats, part: Part) -> Scores:
        """Of the predictions that `predict` last gave."""

    @abstractmethod
    def simple_baselines(self) -> tuple[Baseline, ...]:
        """What can be had with no network."""


class Task(ABC):
    """The methods that have a body suit a task whose items are nodes."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    item: ClassVar[str]
    """What gets a prediction: "node", "edge" or "graph"."""
    defaults: ClassVar[Mapping[str, Value]] = {}
    own_options: ClassVar[frozenset[str]] = frozenset()
    """The training options that apply here, of those that only some tasks have."""

    @abstractmethod
    def refusal(self, graph: Graph) -> str | None:
        """Why this graph does not allow the task, if it does not."""

    @abstractmethod
    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment: ...

    def item_count(self, graph: Graph) -> int:
        counts = {"node": graph.node_count, "edge": graph.edge_count, "graph": graph.graph_count}
        return counts[self.item]

    def label(self, graph: Graph) -> Column | None:
        """The truth for each item, where there is one."""
        return graph.label_of(self.name)

    def visible(self, graph: Graph) -> Graph:
        """The graph less the parts that would give the answers away."""
        return graph

    def encode(self, run: Run, graph: Graph, device: torch.device) -> Inputs:
        """What the trained network may see of this graph."""
        return Inputs.encode(graph, run.encoding, device)

    def reach(self, graph: Graph, settings: Settings) -> int | None:
        """How many hops from the nodes that `locate` gives an output depends on."""
        architecture = ARCHITECTURES[settings.model]
        return architecture.reach_on(architecture.options.picked_from(settings.options), graph)

    def feeder(self, graph: Graph, inputs: Inputs, settings: Settings) -> Feeder:
        return Feeder(inputs, self.reach(graph, settings))

    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        """The single graph that holds the target, and the nodes whose states decide it."""
        if target.node is None:
            raise UserError("This run predicts nodes. Name one as the target.")
        holder = target.holder(graph)
        return holder, np.array([holder.node_row(target.node)])

    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        """The raw outputs for the one target that these nodes decide."""
        return network(features, graph)[anchors[0]]

    def seeds_for(self, graph: Graph, items: Bools) -> Bools:
        """The nodes that must be seeds for `decide` to settle these items."""
        return items

    def decide(self, network: nn.Module, batch: Batch) -> Decisions:
        return decide_nodes(network, batch)

    def outputs(self, network: nn.Module, graph: Graph, feeder: Feeder, width: int) -> Tensor:
        """Raw outputs for every item."""
        everything = np.ones(self.item_count(graph), dtype=bool)
        pieces = feeder.pieces(self.seeds_for(graph, everything))
        blank = torch.zeros(len(everything), width, device=feeder.inputs.graph.device)
        return collect((self.decide(network, piece) for piece in pieces), blank)

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        """A fresh network for the training graph."""
        return build_model(settings, sizes_for(encoding, outputs, self.item == "graph"))


# mypy wants a concrete class here, though the registry only calls isinstance with it.
TASKS: Registry[Task] = Registry(Task, "engine.training.tasks", "task")  # type: ignore[type-abstract]


def sizes_for(encoding: Encoding, outputs: int, per_graph: bool = False) -> Sizes:
    return Sizes(
        features=len(encoding.feature_names),
        outputs=outputs,
        per_graph=per_graph,
        edge_features=len(encoding.edge_feature_names),
        relations=len(encoding.relations),
        inner_features=len(encoding.inner.feature_names) if encoding.inner else 0,
    )


def build_model(settings: Settings, sizes: Sizes) -> nn.Module:
    architecture = ARCHITECTURES[settings.model]
    return architecture.build(architecture.options.picked_from(settings.options), sizes)


def decide_nodes(network: nn.Module, batch: Batch) -> Decisions:
    if narrows(network, batch):
        return Decisions(batch.seeds[1], seed_outputs(network, batch), 0.0)
    graph = batch.inputs.graph
    outputs, penalty = outputs_and_penalty(network, batch.inputs.features, graph)
    if batch.all_seeds:
        return Decisions(graph.node_rows, outputs, penalty)
    places, rows = batch.seeds
    return Decisions(rows, outputs.index_select(0, places), penalty)


def embedding_width(graph: Graph, settings: Settings) -> int:
    width = int(settings.options["embedding_width"])
    require_room(
        graph.node_count * width, "An embedding of each node", "Lower the embedding width."
    )
    return width


def collect(decisions: Iterable[Decisions], blank: Tensor) -> Tensor:
    """Write the outputs into their rows of this table."""
    for decided in decisions:
        blank[decided.rows] = decided.outputs
    return blank


def embed(encoder: nn.Module, feeder: Feeder, wanted: Bools, width: int) -> Tensor:
    """A row for each node of the record. Only the wanted ones are sure to be filled in."""
    if goes_by_layers(encoder, feeder) and wanted.all():
        return outputs_by_layers(encoder, feeder)
    blank = torch.zeros(len(wanted), width, device=feeder.inputs.graph.device)
    return collect((decide_nodes(encoder, piece) for piece in feeder.pieces(wanted)), blank)
