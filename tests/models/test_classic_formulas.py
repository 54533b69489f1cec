"""One layer of each classic architecture against its equation, written out densely."""

import numpy as np
import pytest
import torch
from torch_geometric.nn import GCNConv

from tests.models.dense import with_missing_loops
from tests.models.one_layer import GRAPHS, one_layer
from tests.samples import dense_adjacency

pytestmark = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


def test_mlp(graph):
    features, weights, outputs = one_layer(graph, "mlp")
    expected = features @ weights["linear.weight"].T + weights["linear.bias"]
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


def test_gcn(graph):
    features, weights, outputs = one_layer(graph, "gcn")
    looped = with_missing_loops(dense_adjacency(graph))
    scale = looped.sum(axis=1) ** -0.5
    smoothed = (scale[:, None] * looped * scale) @ features
    expected = smoothed @ weights["conv.lin.weight"].T + weights["conv.bias"]
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


def test_gcn_normalises_as_pyg_does(graph):
    _, first = np.unique(np.sort(graph.edges, axis=0), axis=1, return_index=True)
    simple = graph.take_edges(first)
    features, weights, outputs = one_layer(simple, "gcn")
    conv = GCNConv(features.shape[1], outputs.shape[1])
    conv.load_state_dict({name[5:]: torch.tensor(w) for name, w in weights.items()})
    arcs, rows = simple.arcs
    arc_weights = None if simple.weights is None else torch.tensor(simple.weights[rows]).float()
    expected = conv(torch.tensor(features), torch.tensor(arcs), arc_weights)
    np.testing.assert_allclose(outputs, expected.detach(), atol=1e-5)


def test_gat(graph):
    features, weights, outputs = one_layer(graph, "gat", output_heads=2)
    counts = with_missing_loops(dense_adjacency(graph, weighted=False))
    heads = []
    for head, matrix in enumerate(np.split(weights["conv.lin.weight"], 2)):
        values = features @ matrix.T
        to_source, to_target = weights["conv.att_src"][0, head], weights["conv.att_dst"][0, head]
        scores = (values @ to_target)[:, None] + values @ to_source
        attention = counts * np.exp(np.where(scores > 0, scores, 0.2 * scores))
        heads.append(attention / attention.sum(axis=1, keepdims=True) @ values)
    np.testing.assert_allclose(outputs, np.mean(heads, axis=0) + weights["conv.bias"], atol=1e-5)


def test_sage(graph):
    features, weights, outputs = one_layer(graph, "sage")
    counts = dense_adjacency(graph, weighted=False)
    mean = counts @ features / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    neighbours = mean @ weights["conv.lin_l.weight"].T + weights["conv.lin_l.bias"]
    expected = neighbours + features @ weights["conv.lin_r.weight"].T
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


def test_gin(graph):
    features, weights, outputs = one_layer(graph, "gin", learn_epsilon=True)
    summed = (1 + weights["conv.eps"]) * features + dense_adjacency(
        graph, weighted=False
    ) @ features
    hidden = np.maximum(summed @ weights["conv.nn.0.weight"].T + weights["conv.nn.0.bias"], 0)
    expected = hidden @ weights["conv.nn.3.weight"].T + weights["conv.nn.3.bias"]
    np.testing.assert_allclose(outputs, expected, atol=1e-5)
