"""A label for each node."""

import numpy as np
import torch
from torch import Tensor, nn

from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.models.abilities import Embedder
from engine.models.declaration import ARCHITECTURES
from engine.training.feeder import Feeder
from engine.training.inputs import fit_encoding
from engine.training.labels import label_refusal
from engine.training.options import DataOptions
from engine.training.run import Settings
from engine.training.splits import rows_in, split_nodes
from engine.training.supervised import SupervisedExperiment
from engine.training.task import Experiment, Task, embed
from engine.training.unsupervised import EmbeddingNetwork, ProbeExperiment


class NodeTask(Task):
    name = "node"
    title = "Label nodes"
    summary = "Predict a class, several labels or a number for each node."
    item = "node"
    own_options = frozenset({"consistency", "inductive"})

    def refusal(self, graph: Graph) -> str | None:
        return label_refusal(graph.node_table.label_column, graph.node_table, "nodes")

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        label, options = self.label(graph), DataOptions.picked_from(settings.options)
        assert label is not None
        split = split_nodes(graph, label, options)
        if isinstance(ARCHITECTURES[settings.model], Embedder):
            return ProbeExperiment(self, graph, settings, split, device)
        seen = graph
        if options.inductive:
            # Degrees are scaled as they are in training, without the edges to held-out nodes.
            seen = graph.take_edges(np.flatnonzero(split[graph.edges].max(axis=0) <= Part.TRAIN))
        encoding = fit_encoding(seen, options, rows_in(split, Part.TRAIN))
        return SupervisedExperiment(self, graph, settings, split, encoding, device)

    def outputs(self, network: nn.Module, graph: Graph, feeder: Feeder, width: int) -> Tensor:
        return embed(network, feeder, np.ones(graph.node_count, dtype=bool), width)

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        if isinstance(ARCHITECTURES[settings.model], Embedder):
            return EmbeddingNetwork(graph, settings, encoding, outputs)
        return super().build_network(graph, settings, encoding, outputs)


NODE = NodeTask()
