"""Whether two nodes are joined."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.graphs.arrays import Bools, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.features import positions_in
from engine.graphs.record import Graph, Part
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.training.feeder import Feeder
from engine.training.inputs import Inputs, to_tensor
from engine.training.links import LinkExperiment, LinkNetwork
from engine.training.run import Run, Settings
from engine.training.splits import pair_codes
from engine.training.target import Target
from engine.training.task import Experiment, Task, build_model, embed, embedding_width, sizes_for


class LinkTask(Task):
    name = "link"
    title = "Predict links"
    summary = "Score any pair of nodes, and find the links that are likeliest to be missing."
    item = "edge"
    defaults: ClassVar[Mapping[str, Value]] = {
        "weight_decay": 0.0,
        "keep_best": "score",
        "validation_share": 0.05,
        "test_share": 0.1,
        "normalise_rows": False,
    }
    own_options = frozenset({"embedding_width"})

    def refusal(self, graph: Graph) -> str | None:
        if graph.graph_count > 1:
            return "Predicting links needs a single graph, and this is a collection."
        ends, nodes = graph.edges[:, graph.edges[0] != graph.edges[1]], graph.node_count
        if ends.size == 0:
            return "The graph has no edges between nodes to learn from. Draw some first."
        possible = nodes * (nodes - 1) // 2
        if ends.shape[1] >= possible and len(np.unique(pair_codes(ends, nodes))) == possible:
            return "Every pair of nodes is already joined, so no link can be missing."
        return None

    def visible(self, graph: Graph) -> Graph:
        """Edges are often drawn from hyperedges, which would then give the held-out ones away."""
        return graph if graph.hyperedges is None else replace(graph, hyperedges=None)

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        return LinkExperiment(self, self.visible(graph), settings, device)

    def encode(self, run: Run, graph: Graph, device: torch.device) -> Inputs:
        seen = np.flatnonzero(~_held_out(run, graph))
        return Inputs.encode_edges(self.visible(graph), seen, run.encoding, device)

    def reach(self, graph: Graph, settings: Settings) -> int | None:
        """At least 1, so that a sampled batch holds links."""
        reach = super().reach(graph, settings)
        return None if reach is None else max(reach, 1)

    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        return target.link_ends(graph)

    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        assert isinstance(network, LinkNetwork)
        return network.outputs(network(features, graph), anchors[:, None])[0]

    def outputs(self, network: nn.Module, graph: Graph, feeder: Feeder, width: int) -> Tensor:
        assert isinstance(network, LinkNetwork)
        nodes = embed(network.encoder, feeder, np.ones(graph.node_count, bool), network.width)
        return network.outputs(nodes, to_tensor(graph.edges, nodes.device))

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        width = embedding_width(graph, settings)
        return LinkNetwork(build_model(settings, sizes_for(encoding, width)), width)


def _held_out(run: Run, graph: Graph) -> Bools:
    """The edges of this graph that the run held out: those with the same id and the same ends."""
    trained_on, held = run.graph, run.split > Part.TRAIN
    if graph is trained_on:
        return held
    ends = positions_in(trained_on.node_ids, graph.node_ids)[graph.edges]
    _, old, new = np.intersect1d(trained_on.edge_ids[held], graph.edge_ids, return_indices=True)
    same_ends = np.sort(trained_on.edges[:, held][:, old], axis=0) == np.sort(ends[:, new], axis=0)
    return np.isin(np.arange(graph.edge_count), new[same_ends.all(axis=0)])


LINK = LinkTask()
