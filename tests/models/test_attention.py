"""Attention layers against their equations, and the fast path's hand-written gradients."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.nn import TransformerConv
from torch_geometric.utils import softmax

from engine.errors import UserError
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph
from engine.models.attention import attend, query_key_products
from engine.tracing.recorder import record
from engine.tracing.trace import trace_node
from engine.training.inputs import Inputs
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.models.dense import with_missing_loops
from tests.models.one_layer import GRAPHS, one_layer
from tests.samples import (
    CPU,
    dense_adjacency,
    labelled_table,
    plain_outputs,
    quick_run,
    random_collection,
)

each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


def affine(features, weights, name):
    return features @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def averaged(counts, scores, values):
    attention = counts * np.exp(scores)
    return attention / attention.sum(axis=1, keepdims=True) @ values


def test_fast_attention_has_true_gradients():
    torch.manual_seed(0)
    sample = Graph.build("sample", "abcdef", torch.randint(5, (14, 2)).numpy(), directed=True)
    graph = Inputs.encode(sample, Encoding.fit(sample), CPU).graph

    def attention(queries, keys, values):
        return attend(
            graph, graph, query_key_products(graph.pattern, queries, keys), values, dropout=0
        )

    inputs = [torch.randn(6, 2, 3, dtype=torch.float64, requires_grad=True) for _ in range(3)]
    assert torch.autograd.gradcheck(attention, inputs)


@pytest.mark.parametrize("model", ["gat", "gatv2", "transformer"])
def test_raw_scores_turn_into_the_traced_weights(model):
    run = quick_run(GRAPHS["plain"], model)
    call = record(Predictor(run).network(), Inputs.encode(run.graph, run.encoding, CPU))[0]
    (exchange,) = call.exchanges
    weights = softmax(call.layer.scores(call.states, call.graph), exchange.edge_index[1])
    torch.testing.assert_close(weights, exchange.coefficients)


@each_graph
def test_gatv2(graph):
    features, weights, outputs = one_layer(graph, "gatv2", output_heads=2)
    counts = with_missing_loops(dense_adjacency(graph, weighted=False))
    sent, asked = (np.hsplit(affine(features, weights, f"conv.lin_{end}"), 2) for end in "lr")
    heads = []
    for values, queries, vector in zip(sent, asked, weights["conv.att"][0], strict=True):
        pairs = queries[:, None] + values
        heads.append(averaged(counts, np.maximum(pairs, 0.2 * pairs) @ vector, values))
    np.testing.assert_allclose(outputs, np.mean(heads, axis=0) + weights["conv.bias"], atol=1e-5)


@each_graph
def test_transformer_over_neighbours_agrees_with_pyg(graph):
    features, weights, outputs = one_layer(graph, "transformer", output_heads=2)
    conv = TransformerConv(features.shape[1], outputs.shape[1], heads=2, concat=False)
    conv.load_state_dict(
        {f"lin_{name.replace('own', 'skip')}": torch.tensor(w) for name, w in weights.items()}
    )
    expected = conv(torch.tensor(features), torch.tensor(graph.arcs[0]))
    np.testing.assert_allclose(outputs, expected.detach(), atol=1e-5)


@each_graph
def test_transformer_over_all_pairs(graph):
    features, weights, outputs = one_layer(graph, "transformer", scope="all", output_heads=2)
    edges = dense_adjacency(graph, weighted=False)
    parts = (np.hsplit(affine(features, weights, name), 2) for name in ("query", "key", "value"))
    heads = [
        averaged(np.maximum(edges, 1), queries @ keys.T / 3**0.5 + bonus * (edges > 0), values)
        for queries, keys, values, bonus in zip(*parts, weights["edge_bonus"], strict=True)
    ]
    expected = np.mean(heads, axis=0) + affine(features, weights, "own")
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


@pytest.mark.parametrize("master_node", [False, True])
def test_all_pairs_stay_within_each_graph_of_a_batch(master_node):
    graph = random_collection()
    predictor = Predictor(quick_run(graph, "transformer", scope="all", master_node=master_node))
    alone = [predictor.predict(Target(graph=name)) for name in graph.members.ids]
    np.testing.assert_allclose(alone, predictor.run.predictions, atol=1e-5)
    plain = predictor.run.objective.interpret(plain_outputs(predictor))
    np.testing.assert_allclose(plain, predictor.run.predictions, atol=1e-5)


def test_positions_are_the_laplacians_eigenvectors_and_all_pairs_are_traced():
    club = nx.Graph(nx.karate_club_graph().edges)
    table = labelled_table(np.random.default_rng(0), np.arange(34) % 3)
    graph = Graph.build("club", [str(row) for row in range(34)], list(club.edges), node_table=table)
    predictor = Predictor(quick_run(graph, "transformer", scope="all", positions=3))
    first = trace_node(predictor, Target("5")).layers[0]
    laplacian = nx.normalized_laplacian_matrix(club, nodelist=range(34)).toarray()
    vectors = np.linalg.eigh(laplacian)[1][:, 1:4]
    expected = 34**0.5 * vectors * np.sign((vectors**3).sum(axis=0))
    states = record(predictor.network(), Inputs.encode(graph, predictor.run.encoding, CPU))[
        0
    ].states
    np.testing.assert_allclose(states[:, -3:], expected, atol=1e-5)
    assert sorted(int(message.source) for message in first.messages) == list(range(34))
    np.testing.assert_allclose(sum(m.coefficients for m in first.messages), 1, atol=1e-5)


def test_all_pairs_of_a_large_graph_are_refused():
    table = labelled_table(np.random.default_rng(0), np.arange(9000) % 3)
    graph = Graph.build("large", [str(row) for row in range(9000)], [(0, 1)])
    with pytest.raises(UserError, match="all pairs of 9,000 nodes"):
        quick_run(replace(graph, node_table=table), "transformer", scope="all")
