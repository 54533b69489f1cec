"""Groups of nodes, found with no labels."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import torch
from torch import nn

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories
from engine.options import Value
from engine.training.heads import LinearMap, fit_clusters, fit_probe
from engine.training.inputs import fit_encoding
from engine.training.labels import Truth, label_refusal
from engine.training.run import FEATURES_ONLY, Baseline, Objective, Scores, Settings
from engine.training.splits import split_nodes
from engine.training.structure import (
    modularity,
    spectral_coordinates,
    symmetric_adjacency,
    unit_rows,
)
from engine.training.task import Experiment, Task
from engine.training.unsupervised import EmbeddingExperiment, EmbeddingNetwork

_MOST_GUESSED_CLUSTERS = 10
_FEATURE_DIRECTIONS = 64


class ClusterExperiment(EmbeddingExperiment):
    def __init__(self, task: Task, graph: Graph, settings: Settings, device: torch.device) -> None:
        super().__init__(task, graph, settings, np.ones(graph.node_count, dtype=bool), device)
        self._adjacency = symmetric_adjacency(graph)
        self.split = np.full(graph.node_count, Part.TRAIN, dtype=np.int8)
        self._truth = None
        label = graph.node_table.label_column
        if isinstance(label, Categories) and not label_refusal(label, graph.node_table, "nodes"):
            self.split = split_nodes(graph, label, self._options)
            self._truth = Truth(label, self.split)
        self.notes = ("No label shaped the embeddings, which k-means then clustered.",)
        self._count = self._choose_count()
        names = tuple(f"cluster {number + 1}" for number in range(self._count))
        self.objective = Objective("classes", names)

    def fit_head(self, points: Floats) -> LinearMap:
        self._points = points
        return fit_clusters(points, self._count)

    def scores(self, predictions: Floats, part: Part) -> Scores:
        return self._judge(predictions.argmax(axis=1), self._points, part)

    def simple_baselines(self) -> tuple[Baseline, ...]:
        from sklearn.utils.extmath import randomized_svd

        rivals = {"spectral clustering": spectral_coordinates(self._adjacency, self._count)}
        if self._graph.node_table.features:
            features = fit_encoding(self._graph, self._options).node_features(self._graph)
            directions = min(_FEATURE_DIRECTIONS, *features.shape)
            basis, lengths, _ = randomized_svd(features, directions, random_state=0)
            rivals[FEATURES_ONLY] = basis * lengths
        return tuple(self._baseline(name, unit_rows(points)) for name, points in rivals.items())

    def _baseline(self, name: str, points: Floats) -> Baseline:
        return Baseline(name, self._judge(_clusters(points, self._count), points, Part.TEST))

    def _judge(self, clusters: Ints, points: Floats, part: Part) -> Scores:
        """No label was trained on, so the test's NMI can count every labelled node."""
        from sklearn.metrics import normalized_mutual_info_score

        shape = {"modularity": modularity(self._adjacency, clusters)}
        if self._truth is None:
            return shape if part == Part.TEST else {}
        rows = self._truth.label.known if part == Part.TEST else self.split == part
        if not rows.any():
            return {}
        agreement = normalized_mutual_info_score(self._truth.values[rows], clusters[rows])
        scores = {"nmi": float(agreement)} | shape
        if probe_scores := self._truth.scores(fit_probe(points, self._truth)(points), part):
            scores["accuracy"] = probe_scores["accuracy"]
        return scores

    def _choose_count(self) -> int:
        nodes, asked = self._graph.node_count, self._options.clusters
        if asked == 1 or asked > nodes:
            raise UserError(f"The number of clusters must be from 2 to {nodes:,}, or 0 to choose.")
        if asked:
            return asked
        if self._truth is not None:
            return len(np.unique(self._truth.values[self._truth.label.known]))
        counts = range(2, min(_MOST_GUESSED_CLUSTERS, nodes) + 1)
        spectrum = spectral_coordinates(self._adjacency, counts[-1])
        count = max(
            counts,
            key=lambda k: modularity(self._adjacency, _clusters(unit_rows(spectrum[:, :k]), k)),
        )
        self.notes += (f"{count} clusters gave spectral clustering its highest modularity.",)
        return count


def _clusters(points: Floats, count: int) -> Ints:
    return fit_clusters(points, count)(points).argmax(axis=1)


class ClusterTask(Task):
    name = "cluster"
    title = "Cluster nodes"
    summary = "Learn an embedding of each node with no labels, then group the nodes by k-means."
    item = "node"
    defaults: ClassVar[Mapping[str, Value]] = {"epochs": 60, "weight_decay": 0.0}
    own_options = frozenset({"embedding_width", "clusters"})

    def refusal(self, graph: Graph) -> str | None:
        if graph.graph_count > 1:
            return "Clustering nodes needs a single graph, and this is a collection."
        if graph.edge_count == 0 or graph.node_count < 2:
            return "Clustering learns from the edges between nodes. Draw some first."
        return None

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        return ClusterExperiment(self, graph, settings, device)

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        return EmbeddingNetwork(graph, settings, encoding, outputs)


CLUSTER = ClusterTask()
