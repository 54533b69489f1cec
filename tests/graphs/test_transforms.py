from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs.convert import from_networkx
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import empty_graph
from engine.graphs.layout import with_positions
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.table import Table
from engine.graphs.transforms import TRANSFORMS
from tests.graphs.strategies import bare_network, edge_facts, graphs, node_facts


def transformed(name, graph, selected=(), **changes):
    transform = TRANSFORMS[name]
    return transform.apply(graph, transform.options.updated(changes), selected)


@given(graphs())
def test_line_graph_matches_networkx(graph):
    assume(graph.edge_count)
    line = transformed("line-graph", graph)
    expected = nx.line_graph(bare_network(graph))
    order = tuple if graph.directed else frozenset
    assert {order(ends) for ends in bare_network(line).edges()} == {
        order((str(first[2]), str(second[2]))) for first, second in expected.edges()
    }
    facts = node_facts(with_positions(line))
    for edge_id, edge in edge_facts(graph).items():
        assert all(facts[str(edge_id)][key] == edge[key] for key in ("weight", "type", "since"))
    assert np.allclose(line.positions[0], graph.positions[graph.edges[:, 0]].mean(axis=0))


def test_a_type_that_copies_the_edge_label_is_no_feature_of_the_line_graph():
    network = nx.path_graph(9)
    nx.set_edge_attributes(network, {edge: "ab"[edge[0] % 2] for edge in network.edges}, "type")
    graph = from_networkx(network)
    graph = replace(graph, edge_table=Table((replace(graph.edge_types, name="y"),), label="y"))
    table = transformed("line-graph", graph).node_table
    assert (table.label, table.features) == ("y", ())


def test_a_line_graph_past_the_limit_is_refused_before_it_is_built():
    with pytest.raises(UserError, match="12,497,500 edges"):
        transformed("line-graph", from_networkx(nx.star_graph(5000)))


@given(graphs())
def test_master_node_and_self_loops_only_add(graph):
    mastered = transformed("master-node", graph)
    network = bare_network(mastered)
    assert all(
        network.has_edge(n, "master") and network.has_edge("master", n) for n in graph.node_ids
    )
    assume(TRANSFORMS["self-loops"].why_not(graph) is None)
    looped = transformed("self-loops", graph)
    assert set(nx.nodes_with_selfloops(bare_network(looped))) == set(graph.node_ids)
    for result in (mastered, looped):
        assert edge_facts(graph).items() <= edge_facts(result).items()
        assert node_facts(graph).items() <= node_facts(result).items()


@given(graphs(directed=True, parallel=False))
def test_symmetrising_takes_the_greater_of_each_weight_and_its_opposite(graph):
    graph = replace(graph, edge_types=None)

    def matrix(one):
        dense = np.zeros((one.node_count, one.node_count))
        np.add.at(dense, tuple(one.arcs[0]), one.weights[one.arcs[1]])
        return dense

    expected = np.maximum(matrix(graph), matrix(graph).T)
    assert np.array_equal(matrix(transformed("symmetrise", graph)), expected)


@given(graphs(), st.integers(1, 3))
def test_subgraphs_match_networkx(graph, hops):
    network = nx.Graph(bare_network(graph))
    near = transformed("k-hop", graph, ["n0"], hops=hops)
    assert set(near.node_ids) == set(nx.ego_graph(network, "n0", hops))
    if nx.is_connected(network):
        assert "already connected" in TRANSFORMS["largest-component"].why_not(graph)
    else:
        largest = max(nx.connected_components(network), key=len)
        assert set(transformed("largest-component", graph).node_ids) == largest


def test_a_hyperedge_is_one_hop():
    network = nx.davis_southern_women_graph()
    met = set(nx.ego_graph(network, "Flora Price", 2)) & set(network.graph["top"])
    near = transformed("k-hop", load_dataset("southern-women"), ["Flora Price"], hops=1)
    assert set(near.node_ids) == met


@given(graphs(hyperedges=True))
def test_shuffling_changes_nothing_but_the_order(graph):
    shuffled = transformed("shuffle", graph)
    assert (node_facts(shuffled), edge_facts(shuffled)) == (node_facts(graph), edge_facts(graph))
    assert graph.node_count < 5 or shuffled.node_ids != graph.node_ids


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("line-graph", [2, 1]),
        ("master-node", [4, 2, 4]),
        ("self-loops", [3, 1, 3]),
        ("largest-component", [3, 1, 2]),
        ("shuffle", [3, 1, 3]),
    ],
)
def test_each_member_of_a_collection_is_transformed_by_itself(name, sizes):
    smiles = ["CCO", "C", "[Na+].C[O-]"]
    result = transformed(name, molecule_collection("m", [parse_smiles(s) for s in smiles], smiles))
    of_node = result.members.of_node
    assert of_node.tolist() == np.repeat(np.arange(len(sizes)), sizes).tolist()
    assert np.array_equal(*of_node[result.edges])


def test_nothing_applies_to_an_empty_graph():
    assert {transform.why_not(empty_graph()) for transform in TRANSFORMS} == {"The graph is empty."}
