"""A label for each graph of a collection."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Column
from engine.models.abilities import outputs_and_penalty
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.training.inputs import Inputs
from engine.training.labels import label_refusal
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.splits import split_items
from engine.training.supervised import SupervisedExperiment
from engine.training.target import Target
from engine.training.task import Experiment, Task

_EVALUATION_BATCH = 256


class GraphExperiment(SupervisedExperiment):
    def __init__(
        self, graph: Graph, label: Column, options: TrainingOptions, device: torch.device
    ) -> None:
        assert graph.members is not None
        super().__init__(label, split_items(label, graph.split, options), options, device)
        self.encoding = Encoding.fit(
            graph,
            np.flatnonzero(self.split[graph.members.of_node] == Part.TRAIN),
            derived=options.derived_features,
            normalise_rows=options.normalise_rows,
        )
        self.inputs = Inputs.encode(graph, self.encoding, device)
        members = torch.arange(graph.graph_count, device=device)
        self._all_batches = [
            self.inputs.take_members(rows) for rows in members.split(_EVALUATION_BATCH)
        ]

    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        shuffled = self.train_rows[torch.randperm(len(self.train_rows))]
        # Batches of even size: a tiny last one would upset batch normalisation.
        for rows in shuffled.tensor_split(-(-len(shuffled) // self.options.batch_size)):
            batch = self.inputs.take_members(rows).without_some_edges(self.options.drop_edge)
            outputs, penalty = outputs_and_penalty(network, batch.features, batch.graph)
            yield self.loss(outputs, rows) + penalty

    def outputs(self, network: nn.Module) -> Tensor:
        return torch.cat([network(batch.features, batch.graph) for batch in self._all_batches])


class GraphTask(Task):
    name = "graph"
    title = "Label whole graphs"
    summary = "Predict a class, several labels or a number for each graph of a collection."
    item = "graph"
    defaults: ClassVar[Mapping[str, Value]] = {
        "epochs": 150,
        "patience": 40,
        "learning_rate": 0.005,
        "weight_decay": 0.0,
        "validation_share": 0.1,
        "test_share": 0.1,
    }

    def refusal(self, graph: Graph) -> str | None:
        if graph.members is None:
            return "Labelling whole graphs needs a collection, and this is a single graph."
        return label_refusal(graph.members.table, "graphs")

    def label(self, graph: Graph) -> Column | None:
        return graph.members.table.label_column if graph.members else None

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        label = self.label(graph)
        assert label is not None
        return GraphExperiment(graph, label, TrainingOptions.picked_from(settings.options), device)

    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        holder = target.holder(graph)
        if holder.graph_count > 1:
            raise UserError("This run predicts whole graphs. Name one as the target.")
        return holder, np.arange(holder.node_count)

    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        return network(features, graph)[0]


GRAPH = GraphTask()
