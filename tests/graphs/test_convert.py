import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from torch_geometric.data import Batch, Data
from torch_geometric.datasets import KarateClub

from engine.errors import UserError
from engine.graphs.convert import from_networkx, from_pyg, to_networkx, to_pyg
from engine.graphs.molecules import molecule_collection, parse_smiles
from tests.graphs.strategies import edge_facts, graphs, node_facts


def arcs_of(data):
    values = (*data.edge_index.tolist(), data.edge_weight.tolist(), data.edge_type.tolist())
    return sorted(zip(*values, strict=True))


@given(graphs())
def test_round_trip_through_networkx(graph):
    back = from_networkx(to_networkx(graph))
    assert (back.node_ids, back.directed) == (graph.node_ids, graph.directed)
    for node, facts in node_facts(back).items():
        for key in ("age", "class", "motto", "position"):
            assert facts.get(key) == node_facts(graph)[node].get(key)

    def edges(one):
        order = tuple if one.directed else sorted
        facts = edge_facts(one).values()
        return sorted((order(f["ends"]), f["weight"], f["type"], f["since"]) for f in facts)

    assert edges(back) == edges(graph)


@given(graphs())
def test_round_trip_through_pyg(graph):
    data = to_pyg(graph)
    assert data.validate()
    back = from_pyg(data)
    again = to_pyg(back)
    assert arcs_of(again) == arcs_of(data)
    for key in ("x", "y", "pos", "train_mask", "val_mask", "test_mask"):
        assert torch.equal(again[key], data[key])
    if not graph.directed:
        assert (back.directed, back.edge_count) == (False, graph.edge_count)


def test_pygs_karate_club_is_networkxs():
    graph = from_pyg(KarateClub()[0])
    assert not graph.directed
    assert set(map(tuple, graph.edges.T.tolist())) == set(nx.karate_club_graph().edges)
    assert graph.node_table.label_column.categories == ("0", "1", "2", "3")


def test_a_batch_becomes_a_collection_with_graph_labels():
    pair = Data(edge_index=torch.tensor([[0, 1], [1, 0]]), y=torch.tensor([0.5]), num_nodes=2)
    graph = from_pyg(Batch.from_data_list([pair, pair]))
    assert graph.node_ids == ("0", "1", "0", "1")
    assert graph.members.table.label_column.values.tolist() == [0.5, 0.5]
    assert to_pyg(graph).batch.tolist() == [0, 0, 1, 1]


def test_later_changes_to_the_tensors_leave_the_graph_alone():
    data = Data(edge_index=torch.tensor([[0], [1]]), edge_weight=torch.ones(1), num_nodes=2)
    graph = from_pyg(data)
    data.edge_weight += 1
    assert np.array_equal(graph.weights, [1])


def test_nodes_of_a_collection_stay_distinct_in_networkx():
    graph = molecule_collection("two", [parse_smiles("CO"), parse_smiles("N")], ["a", "b"])
    assert dict(to_networkx(graph).nodes(data="element")) == {"a/0": "C", "a/1": "O", "b/0": "N"}


def test_ids_that_collide_as_text_are_refused():
    with pytest.raises(UserError, match="same as text"):
        from_networkx(nx.Graph([(1, "1")]))
