from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.graphs.stacking import collect
from engine.graphs.table import Numbers, Table
from tests.graphs.strategies import bare_network, edge_facts, graphs, node_facts


@given(graphs())
def test_arcs_and_degrees_match_networkx(graph):
    network = bare_network(graph)
    arcs, rows = graph.arcs
    found = [
        (graph.node_ids[source], graph.node_ids[target], graph.edge_ids[row])
        for source, target, row in zip(*arcs, rows, strict=True)
    ]
    assert Counter(found) == Counter(list(network.to_directed().edges(keys=True)))
    expected = [network.degree(node) - network.number_of_edges(node, node) for node in network]
    assert graph.degrees.tolist() == expected


@given(graphs(hyperedges=True), st.data())
def test_taking_nodes_keeps_everything_about_them(graph, data):
    rows = data.draw(st.lists(st.integers(0, graph.node_count - 1), unique=True))
    part = graph.take_nodes(np.array(rows, dtype=int))
    assert part.node_ids == tuple(graph.node_ids[row] for row in rows)
    assert node_facts(part) == {node: node_facts(graph)[node] for node in part.node_ids}
    induced = bare_network(graph).subgraph(part.node_ids).edges(keys=True)
    assert edge_facts(part) == {key: edge_facts(graph)[key] for *_, key in induced}


@given(st.lists(graphs(directed=False), min_size=1, max_size=4))
def test_a_member_is_the_graph_that_was_collected(members):
    ids = [f"g{row}" for row in range(len(members))]
    table = Table((Numbers("size", np.array([1.0 * one.node_count for one in members])),))
    collection = collect("all", members, ids, table)
    assert len(set(collection.edge_ids)) == collection.edge_count
    for graph_id, original in zip(ids, members, strict=True):
        member = collection.member(graph_id)
        assert list(edge_facts(member).values()) == list(edge_facts(original).values())
        assert node_facts(member) == {
            node: facts | {"split": None} for node, facts in node_facts(original).items()
        }
        assert member.members.table.column("size").values.tolist() == [original.node_count]


def test_arrays_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        Graph.build("pair", ["a", "b"], [(0, 1)]).edges[0, 0] = 1


def test_columns_must_be_as_long_as_the_graph():
    with pytest.raises(ValueError, match="length"):
        Graph.build("one", ["a"], [], node_table=Table((Numbers("x", np.zeros(2)),)))


def test_an_unknown_node_is_refused_with_examples():
    with pytest.raises(UserError, match=r"no node '7'.*'007'"):
        Graph.build("one", ["007"], []).node_row("7")
