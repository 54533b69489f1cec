"""A label for each node."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Column
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.training.inputs import Inputs
from engine.training.labels import label_refusal
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.splits import rows_in, split_items
from engine.training.supervised import SupervisedExperiment
from engine.training.target import Target
from engine.training.task import Experiment, Task


class NodeExperiment(SupervisedExperiment):
    def __init__(
        self, graph: Graph, label: Column, options: TrainingOptions, device: torch.device
    ) -> None:
        published = graph.split
        if published is not None and graph.members is not None:
            published = published[graph.members.of_node]
        super().__init__(label, split_items(label, published, options), options, device)
        self.encoding = Encoding.fit(
            graph,
            rows_in(self.split, Part.TRAIN),
            derived=options.derived_features,
            normalise_rows=options.normalise_rows,
        )
        self.inputs = Inputs.encode(graph, self.encoding, device)

    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        inputs = self.inputs.without_some_edges(self.options.drop_edge)
        yield self.loss(network(inputs.features, inputs.graph)[self.train_rows], self.train_rows)

    def outputs(self, network: nn.Module) -> Tensor:
        return network(self.inputs.features, self.inputs.graph)


class NodeTask(Task):
    name = "node"
    title = "Label nodes"
    summary = "Predict a class, several labels or a number for each node."
    item = "node"

    def refusal(self, graph: Graph) -> str | None:
        return label_refusal(graph.node_table, "nodes")

    def label(self, graph: Graph) -> Column | None:
        return graph.node_table.label_column

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        label = self.label(graph)
        assert label is not None
        return NodeExperiment(graph, label, TrainingOptions.picked_from(settings.options), device)

    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        if target.node is None:
            raise UserError("This run predicts nodes. Name one as the target.")
        holder = target.holder(graph)
        return holder, np.array([holder.node_row(target.node)])

    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        return network(features, graph)[anchors[0]]


NODE = NodeTask()
