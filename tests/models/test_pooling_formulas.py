"""The pooling networks against their equations, written out densely for one graph at a time."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr, softmax

from engine.errors import UserError
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Members
from engine.graphs.table import Categories, Table
from engine.models.architectures.sagpool import TopShare
from engine.training.inputs import Inputs
from engine.training.predictor import Predictor
from tests.models.dense import Trained, members_of, relu, with_missing_loops
from tests.samples import CPU, dense_adjacency, labelled_table, quick_run, random_graph

SIZES = [2, 40, 7, 16, 3, 17, 9, 5, 33, 4]


def collection_of(graphs, features=True):
    sizes = [graph.node_count for graph in graphs]
    starts, kinds = np.cumsum(sizes) - sizes, np.arange(len(graphs)) % 2
    of_node = np.repeat(np.arange(len(graphs)), sizes)
    table = labelled_table(np.random.default_rng(0), kinds[of_node])
    label = Table((Categories("kind", kinds, ("even", "odd")),), label="kind")
    return Graph.build(
        "uneven",
        [node for graph in graphs for node in graph.node_ids],
        np.hstack([graph.edges + start for graph, start in zip(graphs, starts, strict=True)]).T,
        directed=graphs[0].directed,
        node_table=Table(table.feature_columns, table.features) if features else Table(),
        members=Members(tuple(map(str, range(len(graphs)))), of_node, label),
    )


def uneven(directed, features=True):
    graphs = [random_graph(size, size, size + 4, directed) for size in SIZES]
    return collection_of(graphs, features)


either_kind = pytest.mark.parametrize(
    "graphs", [uneven(False), uneven(True)], ids=["plain", "directed"]
)


def sortpool_output(net, graph, kept):
    looped = with_missing_loops(dense_adjacency(graph))
    states, history = net.features(graph), []
    for layer in (f"blocks.{index}.layer" for index in range(3)):
        means = looped @ net.linear(f"{layer}.linear", states) / looped.sum(axis=1, keepdims=True)
        history.append(states := np.tanh(means + net.weights[f"{layer}.bias"]))
    rows = np.hstack(history)[np.argsort(-states[:, 0])][:kept]
    channels = relu(net.linear("of_row", np.pad(rows, [(0, kept - len(rows)), (0, 0)])))
    halved = np.pad(channels.reshape(kept // 2, 2, -1).max(axis=1), [(2, 2), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(halved, 5, axis=0)
    convolved = np.einsum("pik,oik->op", windows, net.weights["reader.2.weight"])
    flat = relu(convolved + net.weights["reader.2.bias"][:, None]).flatten()
    return net.linear("reader.8", relu(net.linear("reader.5", flat)))


@either_kind
def test_sortpool(graphs):
    net = Trained(graphs, "sortpool", depth=2, width=6, kept_nodes=8)
    net.check([sortpool_output(net, graph, 8) for graph in members_of(graphs)])


def gcn(net, name, adjacency, states):
    looped = with_missing_loops(adjacency)
    scale = looped.sum(axis=1) ** -0.5
    smoothed = (scale[:, None] * looped * scale) @ states
    return net.linear(f"{name}.conv.lin", smoothed) + net.weights[f"{name}.conv.bias"]


def sagpool_output(net, graph):
    adjacency, states, total = dense_adjacency(graph), net.features(graph), 0
    for level in range(3):
        states = relu(gcn(net, f"blocks.{level}.layer", adjacency, states))
        scores = gcn(net, f"scorers.{level}", adjacency, states)[:, 0]
        kept = scores >= np.sort(scores)[-math.ceil(len(scores) / 2)] - 1e-9
        states, adjacency = (states * np.tanh(scores)[:, None])[kept], adjacency[kept][:, kept]
        total += np.concatenate([states.max(axis=0), states.mean(axis=0)])
    return net.decode(total)


@either_kind
def test_sagpool(graphs):
    net = Trained(graphs, "sagpool", depth=3, width=12, kept_share=0.5)
    net.check([sagpool_output(net, graph) for graph in members_of(graphs)])


@pytest.fixture(scope="module")
def tensors():
    graphs = uneven(False)
    return Inputs.encode(graphs, Encoding.fit(graphs), CPU).graph


@given(st.integers(1, 100), st.integers(0, 1000))
def test_sagpool_keeps_the_top_share_rounded_up(tensors, percent, seed):
    scores = torch.tensor(np.random.default_rng(seed).permutation(sum(SIZES))).float()
    kept = TopShare(percent / 100)(scores, tensors)
    for member, size in enumerate(SIZES):
        best = scores[tensors.member == member].topk(-(-size * percent // 100)).values
        assert set(scores[kept][tensors.member[kept] == member].tolist()) == set(best.tolist())


@pytest.mark.parametrize("model", ["sortpool", "sagpool", "diffpool"])
def test_nodes_that_tie_leave_a_prediction_free_of_order_and_batch(model):
    """With degrees as the only features, many nodes are alike."""
    graphs = uneven(False, features=False)
    run = quick_run(graphs, model)
    for row, graph in enumerate(members_of(graphs)):
        backwards = graph.take_nodes(np.arange(graph.node_count)[::-1])
        alone = Predictor(run, backwards).predict_all()[0]
        np.testing.assert_allclose(alone, run.predictions[row], atol=1e-5)


def sage(net, name, adjacency, states):
    means = adjacency @ states / adjacency.sum(axis=1, keepdims=True).clip(min=1)
    if f"{name}.weight" in net.weights:
        return net.linear(name, means, states)
    conv = f"{name}.layer.conv"
    return net.linear(f"{conv}.lin_l", means) + net.linear(f"{conv}.lin_r", states)


def diffpool_parts(net, graph):
    """The output, the link loss and the entropy loss, with two levels of one layer each."""
    adjacency, states = dense_adjacency(graph), net.features(graph)
    readouts, link, entropy = [], 0, 0
    for embedder, assigner in [
        ("embedder.0", "assigner.0"),
        ("coarse_embedders.0.layers.0", "coarse_assigners.0.last"),
    ]:
        embedded = relu(sage(net, embedder, adjacency, states))
        shares = softmax(sage(net, assigner, adjacency, states), axis=1)
        readouts.append(embedded.max(axis=0))
        link += np.linalg.norm(adjacency - shares @ shares.T) / len(shares)
        entropy += entr(shares).sum(axis=1).mean()
        states, adjacency = shares.T @ embedded, shares.T @ adjacency @ shares
    last = relu(sage(net, "coarse_embedders.1.layers.0", adjacency, states))
    return net.decode(*readouts, last.max(axis=0)), link, entropy


@either_kind
def test_diffpool_and_its_two_losses(graphs):
    shape = {"depth": 1, "width": 6, "levels": 2, "first_clusters": 7, "readout": "max"}
    net = Trained(graphs, "diffpool", link_weight=2, entropy_weight=0.3, **shape)
    outputs, link, entropy = zip(*(diffpool_parts(net, g) for g in members_of(graphs)), strict=True)
    net.check(outputs)
    inputs = Inputs.encode(graphs, net.run.encoding, CPU)
    _, penalty = Predictor(net.run).network().forward_with_penalty(inputs.features, inputs.graph)
    assert float(penalty) == pytest.approx(2 * np.mean(link) + 0.3 * np.mean(entropy), rel=1e-4)


def test_diffpools_losses_take_part_in_training():
    weights = [
        quick_run(uneven(False), "diffpool", link_weight=link, entropy_weight=entropy).weights
        for link, entropy in [(0, 0), (10, 0), (0, 10)]
    ]
    plain, *penalised = (saved["assigner.0.layer.conv.lin_l.weight"] for saved in weights)
    assert not any(np.allclose(plain, other) for other in penalised)


def test_diffpool_refuses_more_clusters_than_fit():
    graphs = collection_of([random_graph(nodes=20_000, edges=4), random_graph()])
    with pytest.raises(UserError, match="Choose fewer clusters"):
        quick_run(graphs, "diffpool", first_clusters=512)
