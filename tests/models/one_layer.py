"""A briefly trained layer, opened up so that a test can redo its sums densely."""

from dataclasses import replace

import numpy as np
import torch

from engine.models.sparse import to_dense
from engine.training.inputs import Inputs
from engine.training.predictor import Predictor
from tests.samples import CPU, plain_outputs, quick_run, random_graph

GRAPHS = {
    "plain": random_graph(3),
    "directed-weighted": random_graph(4, directed=True, weighted=True),
}


def one_layer(graph, model, **options):
    """The features, the weights by name, and the outputs."""
    run = quick_run(graph, model, depth=1, head="none", **options)
    weights = {name.removeprefix("blocks.0.layer."): w for name, w in run.weights.items()}
    outputs = plain_outputs(Predictor(run))
    np.testing.assert_allclose(run.predictions, run.objective.interpret(outputs), atol=1e-5)
    return run.encoding.node_features(graph).toarray(), weights, outputs


def normalised(adjacency):
    degrees = adjacency.sum(axis=1)
    scale = np.where(degrees > 0, degrees, 1) ** -0.5
    return scale[:, None] * adjacency * scale


def under_scale(run):
    """The run's outputs as a function of an explainer's scale on each edge."""
    inputs = Inputs.encode(run.graph, run.encoding, CPU)
    network = Predictor(run).network()

    def outputs(scale=None):
        scale = torch.ones(run.graph.edge_count) if scale is None else scale
        graph = replace(inputs.graph, plain=True, message_scale=scale[inputs.graph.edge_rows])
        return network(to_dense(inputs.features), graph)

    return outputs
