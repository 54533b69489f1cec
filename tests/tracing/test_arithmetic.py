"""The numbers that a trace shows rebuild each layer's real output."""

from itertools import permutations

import numpy as np
import pytest

from engine.graphs.record import Graph
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import labelled_table, plain_outputs, quick_run, random_graph

GRAPH = random_graph(3, weighted=True)


def relu(values):
    return np.maximum(values, 0)


def elu(values):
    return np.where(values > 0, values, np.expm1(values))


def rebuild_gcn(layer, weights, states, own):
    matrix = weights["conv.lin.weight"]
    sent = [m.coefficients[0] * matrix @ states[m.source] for m in layer.messages]
    return sent, sum(sent) + weights["conv.bias"]


def rebuild_gat(layer, weights, states, own):
    matrix, bias = weights["conv.lin.weight"], weights["conv.bias"]
    sent = [
        m.coefficients[:, None] * (matrix @ states[m.source]).reshape(len(m.coefficients), -1)
        for m in layer.messages
    ]
    heads = sum(sent)
    merged = heads.flatten() if heads.size == len(bias) else heads.mean(axis=0)
    return [message.flatten() for message in sent], merged + bias


def rebuild_sage(layer, weights, states, own):
    sent = [m.coefficients[0] * states[m.source] for m in layer.messages]
    from_neighbours = weights["conv.lin_l.weight"] @ sum(sent) + weights["conv.lin_l.bias"]
    return sent, from_neighbours + weights["conv.lin_r.weight"] @ own


def rebuild_gin(layer, weights, states, own):
    sent = [states[message.source] for message in layer.messages]
    combined = (1 + weights["conv.eps"]) * own + sum(sent)
    hidden = relu(weights["conv.nn.0.weight"] @ combined + weights["conv.nn.0.bias"])
    return sent, weights["conv.nn.3.weight"] @ hidden + weights["conv.nn.3.bias"]


@pytest.mark.parametrize(
    ("model", "rebuild", "activation", "options"),
    [
        ("gcn", rebuild_gcn, relu, {}),
        ("gat", rebuild_gat, elu, {"heads": 2, "output_heads": 4}),
        ("sage", rebuild_sage, relu, {}),
        ("gin", rebuild_gin, relu, {"learn_epsilon": True}),
    ],
)
def test_traced_numbers_and_non_square_weights_give_the_output(model, rebuild, activation, options):
    plain = {"depth": 2, "width": 7, "head": "none", "normalisation": "none", "residual": False}
    predictor = Predictor(quick_run(GRAPH, model, **plain, **options))
    traces = [trace_node(predictor, Target(node)).layers for node in GRAPH.node_ids]
    inputs = predictor.run.encoding.node_features(GRAPH).toarray()
    for index, finish in enumerate([activation, lambda result: result]):
        prefix, states = f"blocks.{index}.layer.", dict(zip(GRAPH.node_ids, inputs, strict=True))
        weights = {name.removeprefix(prefix): w for name, w in predictor.run.weights.items()}
        layers = [trace[index] for trace in traces]
        for layer, own in zip(layers, inputs, strict=True):
            if layer.messages:
                sent, result = rebuild(layer, weights, states, own)
                np.testing.assert_allclose([m.value for m in layer.messages], sent, atol=1e-5)
                np.testing.assert_allclose(layer.result, result, atol=1e-5)
                np.testing.assert_allclose(layer.output, finish(result), atol=1e-5)
        inputs = [layer.output for layer in layers]
    np.testing.assert_allclose(inputs, plain_outputs(predictor), atol=1e-5)


def attention_by_pair(predictor):
    layers = {node: trace_node(predictor, Target(node)).layers[0] for node in "012"}
    return [
        ((message.source, node), message.coefficients)
        for node, layer in layers.items()
        for message in sorted(layer.messages, key=lambda message: message.source)
    ]


def test_attention_keeps_to_its_pairs_beside_a_given_self_loop_in_any_order():
    table = labelled_table(np.random.default_rng(0), np.arange(3))
    graphs = [
        Graph.build("path", "012", list(edges), node_table=table)
        for edges in permutations([(0, 0), (0, 1), (1, 2)])
    ]
    run = quick_run(graphs[0], "gat", heads=3)
    pairs, weights = zip(*attention_by_pair(Predictor(run)), strict=True)
    assert ["".join(pair) for pair in pairs] == ["00", "10", "01", "11", "21", "12", "22"]
    np.testing.assert_allclose(np.add.reduceat(weights, [0, 2, 5]), np.ones((3, 3)), atol=1e-6)
    assert np.ptp(weights[2:5], axis=0).min() > 0
    for graph in graphs[1:]:
        other_pairs, other_weights = zip(*attention_by_pair(Predictor(run, graph)), strict=True)
        assert other_pairs == pairs
        np.testing.assert_allclose(other_weights, weights, atol=1e-6)
