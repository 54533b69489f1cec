"""What a trace and the Messages page call all that a model adds to a graph, or takes from it."""

import numpy as np
import pytest

from engine.figures.messages.field import Field
from engine.figures.messages.one_node import one_node
from engine.figures.messages.subject import Subject
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.table import Categories
from engine.tracing.trace import trace_node
from engine.tracing.traffic import traffic_of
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


def subject_of(graph, model, node="b", **options):
    return Subject(Predictor(quick_run(graph, model, **options)), node)


def ring_subjects(model, **options):
    predictor = Predictor(quick_run(RINGS_AND_STARS, model, **options))
    return [Subject(predictor, node, "g0") for node in RING.node_ids]


def trace_of(subject):
    return trace_node(subject.predictor, Target(subject.node, graph=subject.member))


def needed_traffic(subject):
    """For each round, the messages on which the node's last output depends."""
    rounds = (one for visit in subject.visits.values() for one in visit)
    return [traffic_of(one.call, one.exchange, one.needed_arcs) for one in rounds]


def senders(layer):
    return sorted(message.source for message in layer.messages)


def test_the_master_node_is_named_and_brings_in_every_node():
    subject = subject_of(four_nodes([(0, 1)]), "mpnn", master_node=True)
    assert senders(trace_of(subject).layers[1]) == ["(master)", "a"]
    assert set(needed_traffic(subject)[0].source_rows) == {-1, 0, 1, 2, 3}


def test_hyperedges_are_named_and_their_members_join_the_field():
    groups = Hyperedges(("tea", "golf"), np.array([[0, 1, 2, 2, 3], [0, 0, 0, 1, 1]]))
    subject = subject_of(four_nodes([], hyperedges=groups), "hgnn", depth=1)
    inwards, back = trace_of(subject).layers
    assert inwards.title == "Layer 1, nodes to hyperedges"
    assert senders(back) == ["(hyperedge tea)"]
    traffic = needed_traffic(subject)[0]
    assert traffic.source_rows.tolist() == [0, 1, 2]
    assert traffic.hyperedge_rows.tolist() == [0, 0, 0]
    assert traffic.target_rows.tolist() == [-1, -1, -1]
    assert Field(subject).hops.tolist() == [1, 0, 1, -1]


def test_relations_and_their_inverses_are_named():
    types = Categories.from_texts("type", ["treats", "treats", "causes"])
    graph = four_nodes([(0, 1), (3, 1), (1, 2)], directed=True, edge_types=types)
    subject = subject_of(graph, "rgcn", depth=1)
    (layer,) = trace_of(subject).layers
    assert {m.source: m.coefficients[0] for m in layer.messages} == {"a": 0.5, "d": 0.5, "c": 1}
    sheet = one_node(subject).panel["sheets"][0]
    named = sheet["quantities"][sheet["gatherings"][0]]["senders"]
    relations = {one["name"]: one["relation"] for one in named}
    assert relations == {"a": "treats", "d": "treats", "c": "causes⁻¹"}


def test_inner_graphs_are_left_out():
    graph = with_inner_graphs(four_nodes([(0, 1), (1, 2)]))
    trace = trace_of(subject_of(graph, "nested", node="c", aggregation="max"))
    assert [senders(layer) for layer in trace.layers] == [["b"], ["b"]]
    assert "leaves out the graphs inside" in trace.notes[0]


def test_a_node_that_pooling_drops_has_a_shorter_trace_and_says_so():
    traces = list(map(trace_of, ring_subjects("sagpool", depth=2)))
    scores = np.array([trace.layers[1].result[0] for trace in traces])
    top = np.argsort(-scores)[: -(-len(scores) // 2)]
    for row, trace in enumerate(traces):
        titles = ["Layer 1", "Score 1", "Layer 2", "Score 2"][: 4 if row in top else 2]
        assert [layer.title for layer in trace.layers] == titles
        assert ("after “Score 1”" in "".join(trace.notes)) == (row not in top)


def test_sorting_gives_the_order_of_the_nodes():
    call = ring_subjects("sortpool", kept_nodes=3)[0].local.stages[-1].call
    assert call.kept_rows.tolist() == np.argsort(-call.output[:, 0].numpy())[:3].tolist()


def test_soft_clusters_end_with_the_nodes_shares():
    subject = ring_subjects("diffpool", depth=2, first_clusters=3)[0]
    last = trace_of(subject).layers[-1]
    assert last.title == "Assignment layer 2"
    assert last.output.shape == (3,)
    assert last.output.sum() == pytest.approx(1)
    assert set(needed_traffic(subject)[1].target_rows) == {0}


def test_a_bag_shows_one_named_copy_at_a_time():
    subject = ring_subjects("subgraph-bag", policy="edge-deleted")[1]
    names = [copy.name for copy in subject.copies]
    assert len(names) == RING.edge_count
    cut = subject.narrowed(first_layer=0, copy=names.index("without edge 0–1"))
    assert needed_traffic(cut)[-1].source_rows.tolist() == [2]


def test_a_bag_of_ego_nets_opens_on_the_nodes_own():
    subject = ring_subjects("subgraph-bag", policy="ego", radius=1)[1]
    assert [copy.name for copy in subject.copies] == [f"round node {node}" for node in "102"]
    assert trace_of(subject).notes == ("Shown: the copy round node 1. The node is in 3 in all.",)


@pytest.mark.parametrize("model", ["graphnet", "weave", "rgcn"])
@pytest.mark.parametrize("task", ["edge", "link"])
def test_an_encoder_for_edges_or_links_traces_its_nodes(model, task):
    graph = with_edge_details(random_graph(1, edges=80))
    subject = subject_of(graph, model, "n6", task=task, epochs=1)
    assert all(layer.messages for layer in trace_of(subject).layers)
    for traffic in needed_traffic(subject):
        ends = np.sort([traffic.source_rows, traffic.target_rows], axis=0)
        np.testing.assert_array_equal(np.sort(graph.edges[:, traffic.edge_rows], axis=0), ends)
