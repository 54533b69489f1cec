"""MPNN, the graph network and Weave against their equations, written out arc by arc."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit

from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Table
from engine.training.inputs import Inputs
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.models.dense import Trained, members_of, relu
from tests.samples import (
    CPU,
    dense_adjacency,
    labelled_table,
    quick_run,
    random_collection,
    random_graph,
    with_edge_details,
)

UNDIRECTED = with_edge_details(random_graph(3))
DIRECTED = with_edge_details(random_graph(4, directed=True, weighted=True))
either_graph = pytest.mark.parametrize("graph", [UNDIRECTED, DIRECTED], ids=["plain", "directed"])


def sum_into(node_count, receivers, values):
    totals = np.zeros((node_count, values.shape[1]))
    np.add.at(totals, list(receivers), values)
    return totals


@either_graph
def test_mpnn_equals_a_matrix_for_each_edge_and_a_shared_gru(graph):
    net = Trained(graph, "mpnn", depth=3, width=6)
    bases = net.weights["layer.bases.weight"].reshape(-1, 6, 6)
    states = relu(net.linear("encoder.linear", net.features(graph)))
    for _ in range(3):
        heard = np.zeros_like(states)
        for sender, receiver, features in net.arcs(graph):
            matrix = np.tensordot(np.tanh(net.linear("layer.mixture", features)), bases, 1)
            heard[receiver] += matrix @ states[sender]
        new, old = (
            np.split(
                values @ net.weights[f"layer.gru.weight_{side}"].T
                + net.weights[f"layer.gru.bias_{side}"],
                3,
                axis=1,
            )
            for values, side in ((heard, "ih"), (states, "hh"))
        )
        reset, keep = expit(new[0] + old[0]), expit(new[1] + old[1])
        states = keep * states + (1 - keep) * np.tanh(new[2] + reset * old[2])
    net.check(net.decode(states))


def graph_network(net, graph, width, global_updates):
    senders, receivers, features = (np.array(part) for part in zip(*net.arcs(graph), strict=True))
    edges = relu(net.linear("edge_encoder", features))
    nodes, whole = relu(net.linear("node_encoder.linear", net.features(graph))), np.zeros(width)
    for index in range(2):
        block, context = f"blocks.{index}", np.hstack([nodes, np.tile(whole, (len(nodes), 1))])
        edges = relu(
            net.linear(f"{block}.edge_update.own", edges)
            + net.linear(f"{block}.edge_update.receiver", context[receivers])
            + net.linear(f"{block}.edge_update.sender", nodes[senders])
        )
        nodes = relu(
            net.linear(f"{block}.node_update.from_edges", sum_into(len(nodes), receivers, edges))
            + net.linear(f"{block}.node_update.own", context)
        )
        if index < global_updates:
            whole = relu(net.linear(f"{block}.global_update", edges.mean(0), nodes.mean(0), whole))
    return nodes, whole


@either_graph
def test_graph_network_on_nodes(graph):
    net = Trained(graph, "graphnet", depth=2, width=6, residual=False, update_global=True)
    net.check(net.decode(graph_network(net, graph, 6, global_updates=1)[0]))


def test_graph_network_on_graphs():
    graphs = with_edge_details(random_collection(graphs=10))
    net = Trained(graphs, "graphnet", depth=2, width=6, residual=False, readout="sum")
    ends = [graph_network(net, graph, 6, global_updates=2) for graph in members_of(graphs)]
    net.check([net.decode(nodes.sum(axis=0), whole) for nodes, whole in ends])


@pytest.mark.parametrize("update_nodes", [True, False])
def test_graph_network_predicts_nodes_from_edge_features_alone(update_nodes):
    graph = random_graph(6, nodes=90, edges=140)
    types = np.random.default_rng(0).choice(2, graph.edge_count, p=[0.75, 0.25])
    touched = np.isin(np.arange(90), graph.edges[:, types == 1]).astype(int)
    graph = replace(
        graph,
        edge_types=Categories("kind", types, ("plain", "marked")),
        node_table=graph.node_table.with_column(Categories("class", touched, ("no", "yes"))),
    )
    switches = {"update_edges": False, "update_global": False, "update_nodes": update_nodes}
    run = quick_run(graph, "graphnet", reads="edges", epochs=40, dropout=0, **switches)
    assert run.test["accuracy"] > 0.9
    other_features = replace(graph, node_table=random_graph(7, nodes=90).node_table)
    np.testing.assert_allclose(Predictor(run, other_features).predict_all(), run.predictions)


def test_graph_network_predicts_edges_from_node_features_alone():
    graph = with_edge_details(random_graph(6, nodes=60, edges=200))
    high = graph.node_table.column("x4").values > 0
    label = Categories("touches", high[graph.edges].any(axis=0).astype(int), ("no", "yes"))
    table = Table((*graph.edge_table.columns, label), graph.edge_table.features, "touches")
    switches = {"update_nodes": False, "update_global": False, "depth": 1}
    graph = replace(graph, edge_table=table)
    run = quick_run(graph, "graphnet", "edge", reads="nodes", epochs=80, dropout=0, **switches)
    assert run.test["accuracy"] > 0.85
    other_edges = replace(with_edge_details(graph, seed=1), edge_table=table)
    np.testing.assert_allclose(
        Predictor(run, other_edges).predict_all(), run.predictions, atol=1e-6
    )


@either_graph
@pytest.mark.parametrize("distant_pairs", [False, True])
def test_weave(graph, distant_pairs):
    net = Trained(graph, "weave", depth=3, width=6, distant_pairs=distant_pairs, residual=False)
    arcs, near = net.arcs(graph), dense_adjacency(graph, weighted=False)
    if distant_pairs:
        apart = (near @ near > 0) & (near == 0) & ~np.eye(graph.node_count, dtype=bool)
        arcs += [(j, i, np.eye(len(arcs[0][2]))[-1]) for i, j in np.argwhere(apart)]
    senders, receivers, features = (np.array(part) for part in zip(*arcs, strict=True))
    nodes = relu(net.linear("node_encoder.linear", net.features(graph)))
    pairs = relu(net.linear("pair_encoder", features))
    for index in range(3):

        def dense(name, *parts, index=index):
            return net.linear(f"weaves.{index}.{name}", *parts)

        heard = sum_into(len(nodes), receivers, relu(dense("node_update.pair", pairs)))
        ends = sum(
            relu(dense("pair_update.as_first", one) + dense("pair_update.as_second", other))
            for one, other in [
                (nodes[senders], nodes[receivers]),
                (nodes[receivers], nodes[senders]),
            ]
        )
        nodes = relu(dense("node_update.join", relu(dense("node_update.own", nodes)), heard))
        pairs = relu(dense("pair_update.join", relu(dense("pair_update.own", pairs)), ends))
    net.check(net.decode(nodes))


def test_weave_gives_both_directions_of_an_edge_one_state():
    run = quick_run(UNDIRECTED, "weave", distant_pairs=True)
    inputs = Inputs.encode(UNDIRECTED, run.encoding, CPU)
    _, pairs = Predictor(run).network().forward_with_edges(inputs.features, inputs.graph)
    torch.testing.assert_close(pairs, pairs[inputs.graph.edge_rows])


def test_silencing_an_edge_silences_the_distant_pairs_that_it_makes():
    table = labelled_table(np.random.default_rng(0), np.arange(3))
    path = Graph.build("path", "abc", [(0, 1), (1, 2)], node_table=table)
    run = quick_run(path, "weave", distant_pairs=True)
    probe = Probe(Predictor(run), Question(Target("a"), "integrated-gradients"))
    silenced = probe.outputs(probe.whole_entries, torch.tensor([1.0, 0.0]))
    deleted = Predictor(run, path.take_edges(np.array([0]))).predict(Target("a"))
    np.testing.assert_allclose(run.objective.interpret(silenced.numpy()), deleted, atol=1e-6)
    assert not torch.allclose(silenced, probe.intact)
