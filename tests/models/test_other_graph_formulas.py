"""R-GCN, HGNN, the nested network and the bag of subgraphs against their equations."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from engine.errors import UserError
from engine.graphs.record import Graph, Members
from engine.graphs.table import Categories, Table
from engine.training.predictor import Predictor
from engine.training.settings import choose_settings
from tests.models.dense import Trained, members_of, relu, with_missing_loops
from tests.samples import (
    dense_adjacency,
    quick_run,
    random_collection,
    random_graph,
    with_edge_details,
    with_hyperedges,
    with_inner_graphs,
)

UNDIRECTED = with_edge_details(random_graph(3, weighted=True))
DIRECTED = with_edge_details(random_graph(4, directed=True, weighted=True))
either_graph = pytest.mark.parametrize("graph", [UNDIRECTED, DIRECTED], ids=["plain", "directed"])


def averaging(adjacency):
    return adjacency / adjacency.sum(axis=1, keepdims=True).clip(min=1)


@either_graph
@pytest.mark.parametrize(("inverse", "bases"), [(True, 0), (False, 0), (True, 2)])
def test_rgcn(graph, inverse, bases):
    net = Trained(graph, "rgcn", depth=1, inverse=inverse, bases=bases, aggregation="mean")
    features, matrices = net.features(graph), net.weights["blocks.0.layer.matrices"]
    if bases:
        matrices = np.einsum("rb,bio->rio", net.weights["blocks.0.layer.mixtures"], matrices)
    expected = net.linear("blocks.0.layer.own", features)
    for code, forward, backward in zip(range(-1, 3), matrices[1::2], matrices[2::2], strict=True):
        of_type = graph.take_edges(np.flatnonzero(graph.edge_types.codes == code))
        adjacency = dense_adjacency(of_type, weighted=False)
        expected += averaging(adjacency) @ features @ forward
        if inverse and graph.directed:
            expected += averaging(adjacency.T) @ features @ backward
    net.check(expected)


def check_hgnn(graph, incidence, weights):
    net = Trained(graph, "hgnn", depth=1)
    scale = np.diag((incidence @ weights) ** -0.5)
    smoothing = scale @ incidence @ np.diag(weights / incidence.sum(axis=0)) @ incidence.T @ scale
    sent = net.linear("blocks.0.layer.linear", net.features(graph))
    net.check(smoothing @ sent + net.weights["blocks.0.layer.bias"])


@either_graph
def test_hgnn_makes_a_hyperedge_of_each_node_with_its_neighbours(graph):
    check_hgnn(graph, with_missing_loops(dense_adjacency(graph)).T, np.ones(graph.node_count))


@pytest.mark.parametrize("edges", [0, 8])
def test_hgnn_on_weighted_hyperedges(edges):
    graph = with_hyperedges(UNDIRECTED.take_edges(np.arange(edges)))
    given = np.zeros((graph.node_count, 5))
    given[tuple(graph.hyperedges.incidence)] = 1
    forms_one = (graph.degrees > 0) | (given.sum(axis=1) == 0)
    formed = with_missing_loops(dense_adjacency(graph))[:, forms_one]
    weights = np.concatenate([graph.hyperedges.weights, np.ones(forms_one.sum())])
    check_hgnn(graph, np.hstack([given, formed]), weights)


def layer_norm(net, name, values):
    centred = values - values.mean(axis=1, keepdims=True)
    standard = centred / np.sqrt(values.var(axis=1, keepdims=True) + 1e-5)
    return standard * net.weights[f"{name}.weight"] + net.weights[f"{name}.bias"]


def test_nested():
    graph = with_inner_graphs(UNDIRECTED)
    net = Trained(graph, "nested", depth=1, inner_depth=1, inner_width=4, readout="sum")
    embeddings, block = np.zeros((graph.node_count, 4)), "inner.blocks.0"
    for holder, inside in zip(graph.inner.members.ids, members_of(graph.inner), strict=True):
        own = net.run.encoding.inner.node_features(inside).toarray()
        features = np.hstack([own, np.eye(8)[inside.degrees]])
        hidden = net.linear(
            f"{block}.layer.conv.nn.0", features + dense_adjacency(inside) @ features
        )
        hidden = relu(layer_norm(net, f"{block}.layer.conv.nn.1", hidden))
        states = layer_norm(
            net, f"{block}.finish.0", net.linear(f"{block}.layer.conv.nn.3", hidden)
        )
        embeddings[graph.node_row(holder)] = net.linear("inner.head", relu(states).sum(axis=0))
    states, conv = np.hstack([net.features(graph), embeddings]), "outer.blocks.0.layer.conv"
    means = averaging(dense_adjacency(graph, weighted=False)) @ states
    net.check(net.linear(f"{conv}.lin_l", means) + net.linear(f"{conv}.lin_r", states))


def test_nested_refuses_nodes_that_hold_no_graphs():
    with pytest.raises(UserError, match="nodes that hold graphs"):
        choose_settings(UNDIRECTED, "nested")


def copies_of(network, policy):
    """Each copy, with the node that it was made round or without."""
    if policy == "edge-deleted":
        return [(nx.restricted_view(network, [], [edge]), None) for edge in network.edges]
    if policy == "node-deleted":
        return [(nx.restricted_view(network, [], network.edges(node)), node) for node in network]
    return [(nx.ego_graph(network, node, radius=2), node) for node in network]


def gin(net, name, network, states):
    combined = states + nx.to_numpy_array(network) @ states
    return net.linear(f"{name}.conv.nn.3", relu(net.linear(f"{name}.conv.nn.0", combined)))


def bag_output(net, graph, policy, sharing):
    network, features = nx.from_numpy_array(dense_adjacency(graph)), net.features(graph)
    copies, roots = zip(*copies_of(network, policy), strict=True)
    rows = [list(copy) for copy in copies]
    states = [features[nodes] for nodes in rows]
    if policy == "marked-ego":
        parts = zip(states, rows, roots, strict=True)
        states = [np.column_stack([own, np.equal(nodes, root)]) for own, nodes, root in parts]
    for block in ("blocks.0", "blocks.1"):
        shared = np.zeros((len(network), 1))
        if sharing == "dss":
            stacked, origins = np.vstack(states), np.concatenate(rows)
            means = np.array([stacked[origins == node].mean(axis=0) for node in network])
            shared = gin(net, f"{block}.shared", network, means)
        states = [
            relu(gin(net, f"{block}.in_copies", copy, own) + shared[list(copy)])
            for copy, own in zip(copies, states, strict=True)
        ]
    return net.decode(sum(relu(net.linear("of_copy", own.mean(axis=0))) for own in states))


@pytest.mark.parametrize("policy", ["marked-ego", "ego", "node-deleted", "edge-deleted"])
@pytest.mark.parametrize("sharing", ["ds", "dss"])
def test_subgraph_bag(policy, sharing):
    graphs = random_collection(graphs=10)
    plain = {"depth": 2, "width": 6, "normalisation": "none", "head": "last", "readout": "sum"}
    net = Trained(graphs, "subgraph-bag", policy=policy, sharing=sharing, radius=2, **plain)
    net.check([bag_output(net, graph, policy, sharing) for graph in members_of(graphs)])


def rings_and_triangles(copies=10):
    shapes = [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))] * copies
    label = Categories("shape", np.arange(len(shapes)) % 2, ("ring", "triangles"))
    ids, of_node = tuple(map(str, range(len(shapes)))), np.repeat(np.arange(len(shapes)), 6)
    return Graph.build(
        "rings and triangles",
        "abcdef" * len(shapes),
        list(nx.disjoint_union_all(shapes).edges),
        members=Members(ids, of_node, Table((label,), label="shape")),
    )


@pytest.mark.parametrize("policy", ["marked-ego", "ego", "node-deleted", "edge-deleted"])
def test_every_kind_of_bag_sees_a_ring_of_six_and_two_triangles_differently(policy):
    ring, triangles, *_ = quick_run(
        rings_and_triangles(), "subgraph-bag", policy=policy
    ).predictions
    assert np.abs(ring - triangles).max() > 1e-5


def test_a_bag_learns_to_tell_them_apart_and_gin_cannot():
    bag, gin = (
        quick_run(rings_and_triangles(), model, epochs=40, learning_rate=0.01).predictions
        for model in ("subgraph-bag", "gin")
    )
    assert bag.argmax(axis=1).tolist() == [0, 1] * 10
    np.testing.assert_allclose(gin[0], gin[1], atol=1e-5)


@pytest.mark.parametrize("policy", ["ego", "node-deleted", "edge-deleted"])
def test_a_bag_too_large_is_refused_before_it_is_made(policy):
    small = rings_and_triangles(copies=2)
    run, size = quick_run(small, "subgraph-bag", policy=policy, epochs=1), 60_000
    spokes = np.column_stack([np.zeros(size - 1, dtype=int), np.arange(1, size)])
    members = replace(small.member("0").members, of_node=np.zeros(size, dtype=int))
    star = Graph.build("star", list(map(str, range(size))), spokes, members=members)
    with pytest.raises(UserError, match=r"A bag with .* would take"):
        Predictor(run, star).predict_all()


def test_too_many_distant_pairs_are_refused_before_they_are_listed():
    run, size = quick_run(random_graph(), "weave", distant_pairs=True, epochs=1), 60_000
    graph = random_graph(nodes=size, edges=size)
    star = replace(graph, edges=np.stack([np.zeros(size, dtype=int), np.arange(size)]))
    with pytest.raises(UserError, match="would take"):
        Predictor(run, star).predict_all()
