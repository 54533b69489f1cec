"""What a trace calls the things that a model adds to a graph, or takes from it."""

from dataclasses import replace

import numpy as np
import pytest

from engine.errors import UserError
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.table import Categories
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import (
    labelled_table,
    quick_run,
    random_collection,
    random_graph,
    with_edge_details,
    with_inner_graphs,
)

RINGS_AND_STARS = random_collection(graphs=10)
RING = RINGS_AND_STARS.member("g0")


def four_nodes(pairs, **rest):
    table = labelled_table(np.random.default_rng(0), np.arange(4) % 2)
    return Graph.build("four", "abcd", pairs, node_table=table, **rest)


def traced(graph, model, node="b", **options):
    return trace_node(Predictor(quick_run(graph, model, **options)), Target(node))


def ring_traces(model, **options):
    predictor = Predictor(quick_run(RINGS_AND_STARS, model, **options))
    return [trace_node(predictor, Target(node, graph="g0")) for node in RING.node_ids]


def senders(layer):
    return sorted(message.source for message in layer.messages)


def test_the_master_node_is_named_and_brings_in_every_node():
    first, second = traced(four_nodes([(0, 1)]), "mpnn", master_node=True).layers
    assert senders(second) == ["(master)", "a"]
    assert set(first.traffic.source_rows) == {-1, 0, 1, 2, 3}


def test_hyperedges_are_named_and_their_members_join_the_field():
    groups = Hyperedges(("tea", "golf"), np.array([[0, 1, 2, 2, 3], [0, 0, 0, 1, 1]]))
    trace = traced(four_nodes([], hyperedges=groups), "hgnn", depth=1)
    inwards, back = trace.layers
    assert inwards.title == "Layer 1, nodes to hyperedges"
    assert senders(back) == ["(hyperedge tea)"]
    assert inwards.traffic.source_rows.tolist() == [0, 1, 2]
    assert inwards.traffic.hyperedge_rows.tolist() == [0, 0, 0]
    assert inwards.traffic.target_rows.tolist() == [-1, -1, -1]
    assert trace.field_rows.tolist() == [0, 1, 2]


def test_relations_and_their_inverses_are_named():
    types = Categories.from_texts("type", ["treats", "treats", "causes"])
    graph = four_nodes([(0, 1), (3, 1), (1, 2)], directed=True, edge_types=types)
    (layer,) = traced(graph, "rgcn", depth=1).layers
    found = {m.source: (m.relation, m.against_edge, m.coefficients[0]) for m in layer.messages}
    assert found == {
        "a": ("treats", False, 0.5),
        "d": ("treats", False, 0.5),
        "c": ("causes", True, 1),
    }


def test_inner_graphs_are_left_out():
    graph = with_inner_graphs(four_nodes([(0, 1), (1, 2)]))
    trace = traced(graph, "nested", node="c", aggregation="max")
    assert [senders(layer) for layer in trace.layers] == [["b"], ["b"]]
    assert "leaves out the graphs inside" in trace.notes[0]


def test_a_node_that_pooling_drops_has_a_shorter_trace_and_says_so():
    traces = ring_traces("sagpool", depth=2)
    scores = np.array([trace.layers[1].result[0] for trace in traces])
    top = np.argsort(-scores)[: -(-len(scores) // 2)]
    for row, trace in enumerate(traces):
        assert sorted(trace.layers[1].kept_rows) == sorted(top)
        titles = ["Layer 1", "Score 1", "Layer 2", "Score 2"][: 4 if row in top else 2]
        assert [layer.title for layer in trace.layers] == titles
        assert ("after “Score 1”" in "".join(trace.notes)) == (row not in top)


def test_sorting_gives_the_order_of_the_nodes():
    traces = ring_traces("sortpool", kept_nodes=3)
    keys = np.array([trace.layers[-1].output[0] for trace in traces])
    assert traces[0].layers[-1].kept_rows.tolist() == np.argsort(-keys)[:3].tolist()


def test_soft_clusters_end_with_the_nodes_shares():
    layers = ring_traces("diffpool", depth=2, first_clusters=3)[0].layers
    assert layers[-1].title == "Assignment layer 2"
    assert layers[-1].output.shape == (3,)
    assert layers[-1].output.sum() == pytest.approx(1)
    assert set(layers[1].traffic.target_rows) == {0}


def test_a_bag_shows_one_named_copy_at_a_time():
    predictor = Predictor(quick_run(RINGS_AND_STARS, "subgraph-bag", policy="edge-deleted"))
    target = Target("1", graph="g0")
    copies = trace_node(predictor, target).copies
    assert len(copies) == RING.edge_count
    cut = trace_node(predictor, target, copies.index("without edge 0–1"))
    assert [senders(layer) for layer in cut.layers] == [["2"]] * len(cut.layers)
    assert len(cut.layers[-1].traffic.sizes) == 1
    assert "without edge 0–1" in cut.notes[-1]
    with pytest.raises(UserError, match="Choose one of those"):
        trace_node(predictor, replace(target, node="2"), len(copies))


def test_a_bag_of_ego_nets_opens_on_the_nodes_own():
    trace = ring_traces("subgraph-bag", policy="ego", radius=1)[1]
    assert trace.copies == ("round node 1", "round node 0", "round node 2")


@pytest.mark.parametrize("model", ["graphnet", "weave", "rgcn"])
@pytest.mark.parametrize("task", ["edge", "link"])
def test_an_encoder_for_edges_or_links_traces_its_nodes(model, task):
    predictor = Predictor(quick_run(with_edge_details(random_graph(1, edges=80)), model, task))
    trace = trace_node(predictor, Target("n6"))
    node = predictor.graph.node_row("n6")
    for layer in trace.layers:
        assert layer.messages
        for message in layer.messages:
            assert set(trace.graph.edges[:, message.edge_row]) == {message.source_row, node}
