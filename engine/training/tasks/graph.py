"""A label for each graph of a collection."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph, Part
from engine.graphs.scaffolds import scaffold_groups
from engine.models.abilities import outputs_and_penalty
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.training.feeder import Batch, Feeder
from engine.training.inputs import Inputs, fit_encoding
from engine.training.labels import label_refusal
from engine.training.options import DataOptions
from engine.training.run import Settings
from engine.training.splits import split_items
from engine.training.supervised import SupervisedExperiment
from engine.training.target import Target
from engine.training.task import Decisions, Experiment, Task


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
        return label_refusal(self.label(graph), graph.members.table, "graphs")

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        label, options = self.label(graph), DataOptions.picked_from(settings.options)
        assert label is not None
        groups = scaffold_groups(graph) if options.split == "scaffold" else None
        split = split_items(label, graph.split, options, groups)
        nodes = np.flatnonzero(self.seeds_for(graph, split == Part.TRAIN))
        encoding = fit_encoding(graph, options, nodes)
        return SupervisedExperiment(self, graph, settings, split, encoding, device)

    def feeder(self, graph: Graph, inputs: Inputs, settings: Settings) -> Feeder:
        """A readout hears every node, so no graph may be cut into pieces."""
        return Feeder(inputs, reach=None)

    def seeds_for(self, graph: Graph, items: Bools) -> Bools:
        return items[graph.members.of_node] if graph.members else items.repeat(graph.node_count)

    def decide(self, network: nn.Module, batch: Batch) -> Decisions:
        inputs = batch.inputs
        return Decisions(
            batch.members, *outputs_and_penalty(network, inputs.features, inputs.graph)
        )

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
