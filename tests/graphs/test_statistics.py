from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given

from engine.graphs import statistics
from engine.graphs.convert import from_networkx
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import empty_graph
from tests.graphs.strategies import bare_network, graphs


@given(graphs())
def test_counts_match_networkx(graph):
    network = bare_network(graph)
    simple = nx.DiGraph(network) if graph.directed else nx.Graph(network)
    components = list(nx.connected_components(nx.Graph(network)))
    summary = statistics.summarise(graph)
    assert summary.distinct_pairs == simple.number_of_edges()
    assert summary.self_loops == nx.number_of_selfloops(network)
    assert summary.components == len(components)
    assert summary.isolated_nodes == sum(len(component) == 1 for component in components)
    distribution = dict(zip(*statistics.degree_distribution(graph), strict=True))
    assert distribution == Counter(graph.degrees)
    texts = graph.node_table.label_column.texts
    assert statistics.class_balance(graph) == {name: texts.count(name) for name in "ab"}


@pytest.mark.parametrize("directed", [False, True])
def test_homophily_above_chance_is_newmans_assortativity(directed):
    network = nx.karate_club_graph()
    graph = replace(from_networkx(network, label="club"), directed=directed)
    if directed:
        network = nx.DiGraph(network)
        network.remove_edges_from([(a, b) for a, b in network.edges if a > b])
    found = statistics.homophily(graph)
    assert found.observed == pytest.approx(67 / 78)
    assert (found.observed - found.chance) / (1 - found.chance) == pytest.approx(
        nx.attribute_assortativity_coefficient(network, "club")
    )


def test_hyperedges_connect():
    summary = statistics.summarise(load_dataset("southern-women"))
    assert (summary.edges, summary.hyperedges, summary.components) == (0, 14, 1)


def test_an_empty_graph_has_nothing_to_count():
    assert set(vars(statistics.summarise(empty_graph())).values()) == {0, 1}
    assert statistics.homophily(empty_graph()) is None
    assert statistics.class_balance(empty_graph()) == {}


def test_the_first_node_to_look_at_lies_between_the_classes():
    club = load_dataset("karate")
    neighbours = nx.karate_club_graph()[int(statistics.telling_node(club))]
    assert len({club.node_table.label_column.codes[row] for row in neighbours}) == 2
