"""Pieces for writing a network out in NumPy, from a run's saved weights."""

import numpy as np

from engine.training.predictor import Predictor
from tests.samples import plain_outputs, quick_run


def relu(values):
    return np.maximum(values, 0)


class Trained:
    def __init__(self, graph, model, **options):
        self.run = quick_run(graph, model, **options)
        self.weights = {name: value.astype(float) for name, value in self.run.weights.items()}
        self.outputs = plain_outputs(Predictor(self.run))

    def features(self, graph):
        return self.run.encoding.node_features(graph).toarray()

    def arcs(self, graph):
        """(sender, receiver, features) for each direction of each edge; the last feature is 0."""
        features = np.pad(self.run.encoding.edge_features(graph).toarray(), [(0, 0), (0, 1)])
        arcs = list(zip(*graph.edges, features, strict=True))
        return arcs if graph.directed else arcs + [(b, a, row) for a, b, row in arcs if a != b]

    def linear(self, name, *parts):
        product = np.concatenate(parts, axis=-1) @ self.weights[f"{name}.weight"].T
        return product + self.weights.get(f"{name}.bias", 0)

    def decode(self, *parts):
        hidden = self.linear("decoder.hidden", *parts)
        return self.linear("decoder.last", np.maximum(hidden, 0.01 * hidden))

    def check(self, expected):
        np.testing.assert_allclose(self.outputs, expected, atol=1e-5, rtol=1e-4)


def members_of(collection):
    return [collection.member(graph_id) for graph_id in collection.members.ids]


def with_missing_loops(adjacency):
    return adjacency + np.diag(np.diag(adjacency) == 0)
