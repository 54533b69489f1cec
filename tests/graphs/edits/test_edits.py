from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs import edits
from engine.graphs.datasets import load_dataset
from engine.graphs.edits.history import UNDO_STEPS
from engine.graphs.layout import with_positions
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.record import Part
from engine.graphs.stacking import next_edge_id
from engine.graphs.transforms import TRANSFORMS
from tests.graphs.strategies import edge_facts, graphs, node_facts


def drawing(nodes, pairs=(), directed=False):
    steps = [edits.AddNode(node, row, row % 2) for row, node in enumerate(nodes)]
    steps += [edits.AddEdge(*pair) for pair in pairs]
    return edits.apply_edits(edits.empty_graph(directed=directed), steps)


@given(graphs(hyperedges=True), st.data())
def test_a_node_edit_changes_one_fact(graph, data):
    node = data.draw(st.sampled_from(graph.node_ids))
    joined = node_facts(graph)[node].get("hyperedges", set())
    down = node_facts(graph)[node]["words"][0][1]
    for edit, change in [
        (edits.MoveNodes([node], [(7, 8)]), {"position": [7, 8]}),
        (edits.SetNodeCell(node, "age", " 2.5"), {"age": 2.5}),
        (edits.SetNodeCell(node, "motto", "<b>x</b>"), {"motto": "<b>x</b>"}),
        (edits.SetNodeCell(node, "up", 0.5), {"words": [[0.5, down]]}),
        (edits.AddHyperedge("new", [node]), {"hyperedges": joined | {"new"}}),
        (edits.AddColumn("nodes", "height"), {}),
    ]:
        expected = node_facts(graph)
        expected[node] |= change
        edited = edit.apply(graph)
        assert (node_facts(edited), edge_facts(edited)) == (expected, edge_facts(graph))


@given(graphs(), st.data())
def test_an_edge_edit_changes_one_fact(graph, data):
    assume(graph.edge_count)
    edge = data.draw(st.sampled_from(graph.edge_ids.tolist()))
    ends = edge_facts(graph)[edge]["ends"]
    retype = edits.SetEdgeType([edge], "new")
    for steps, change in [
        ([edits.SetWeight([edge], 0.25)], {"weight": 0.25}),
        ([edits.SetEdgeCell(edge, "since", 1999)], {"since": 1999}),
        ([retype, edits.ReverseEdges([edge])], {"type": "new", "ends": ends[::-1]}),
        ([retype, edits.ReconnectEdge(edge, "n0", "n0")], {"type": "new", "ends": ("n0", "n0")}),
    ]:
        expected = edge_facts(graph)
        expected[edge] |= change
        edited = edits.apply_edits(graph, steps)
        assert (node_facts(edited), edge_facts(edited)) == (node_facts(graph), expected)


@given(graphs(hyperedges=True), st.data())
def test_deleting_and_renaming_leave_the_rest_alone(graph, data):
    node = data.draw(st.sampled_from(graph.node_ids))
    others = node_facts(graph)
    own = others.pop(node)
    assert node_facts(edits.RenameNode(node, "007").apply(graph)) == others | {"007": own}
    smaller = edits.DeleteNodes([node]).apply(graph)
    assert node_facts(smaller) == others
    assert edge_facts(smaller) == {
        edge: facts for edge, facts in edge_facts(graph).items() if node not in facts["ends"]
    }
    if smaller.hyperedges is not None:
        assert set(smaller.hyperedges.incidence[1]) == set(range(len(smaller.hyperedges.ids)))


@given(graphs(hyperedges=True))
def test_adding_is_undone_by_deleting(graph):
    node, edge = "new", next_edge_id(graph)
    grown = edits.apply_edits(graph, [edits.AddNode(node, 1, 2), edits.AddEdge(node, "n0", "t", 3)])
    assert node_facts(grown)[node] == {"words": [[0, 0]], "position": [1, 2], "split": Part.UNUSED}
    assert edge_facts(grown)[edge] == {"ends": (node, "n0"), "weight": 3, "type": "t"}
    assert edge_facts(edits.DeleteEdges([edge]).apply(grown)) == edge_facts(graph)
    assert node_facts(edits.DeleteNodes([node]).apply(grown)) == node_facts(graph)


@pytest.mark.parametrize(
    "deletion", [edits.DeleteEdges([1, 2]), edits.DeleteNodes(["c"]), edits.SetDirected(False)]
)
def test_a_new_edge_never_takes_the_id_of_a_deleted_one(deletion):
    graph = drawing("abc", [("a", "b"), ("b", "c"), ("c", "b")], directed=True)
    edited = edits.apply_edits(graph, [deletion, edits.AddEdge("a", "a")])
    assert edited.edge_ids[-1] not in graph.edge_ids


@pytest.mark.parametrize("name", ["largest-component", "k-hop"])
def test_a_new_edge_never_takes_the_id_of_one_that_a_transform_cut_off(name):
    graph = drawing("abcde", [("a", "b"), ("b", "c"), ("d", "e")])
    edited = edits.AddEdge("a", "c").apply(TRANSFORMS[name].apply(graph))
    assert edited.edge_ids.tolist() == [0, 1, 3]


def test_painting_makes_the_label_and_keeps_the_order_of_classes():
    steps = [
        edits.PaintClass(["a", "b"], "red"),
        edits.PaintClass(["c"], "blue"),
        edits.PaintClass(["b"], None),
    ]
    table = edits.apply_edits(drawing("abc"), steps).node_table
    assert table.label_column.texts == ["red", "", "blue"]
    assert table.label_column.categories == ("red", "blue")
    assert table.features == ()


def test_a_newly_painted_node_joins_a_published_training_set():
    graph = edits.PaintClass(["a", "b"], "red").apply(drawing("abc"))
    graph = replace(graph, split=np.array([Part.TEST, Part.TEST, Part.UNUSED]))
    steps = [edits.PaintClass(["a", "c"], "blue"), edits.PaintClass(["b"], None)]
    assert edits.apply_edits(graph, steps).split.tolist() == [Part.TEST, Part.UNUSED, Part.TRAIN]


def test_removing_a_column_removes_its_role():
    steps = [
        edits.PaintClass(["a"], "red"),
        edits.AddColumn("nodes", "size"),
        edits.AddColumn("nodes", "kind", "category"),
    ]
    steps += [edits.RemoveColumn("nodes", "size"), edits.RemoveColumn("nodes", "class")]
    table = edits.apply_edits(drawing("a"), steps).node_table
    assert (table.names, table.features, table.label) == (("kind",), ("kind",), None)


def test_dropping_direction_merges_only_opposite_edges_of_one_type():
    graph = drawing("ab", [("a", "b"), ("b", "a"), ("b", "a", "other")], directed=True)
    assert edits.SetDirected(False).apply(graph).edge_ids.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (edits.AddNode(" a "), "already a node named 'a'"),
        (edits.AddNode(" "), "needs a name"),
        (edits.RenameNode("a", "b"), "already a node named 'b'"),
        (edits.AddEdge("b", "a"), "needs another type"),
        (edits.AddEdge("a", "z"), "no node 'z'"),
        (edits.DeleteEdges([9]), "no longer in the graph"),
        (edits.SetWeight([0], -1), "cannot be negative"),
        (edits.SetWeight([0], "heavy"), "'heavy' is not one"),
        (edits.SetNodeCell("a", "size", 1), "no column named 'size'"),
        (edits.AddHyperedge("h", []), "Select the nodes"),
        (edits.DeleteHyperedges(["h"]), "no hyperedge 'h'"),
    ],
)
def test_refusals_name_the_cause(edit, message):
    with pytest.raises(UserError, match=message):
        edit.apply(drawing("ab", [("a", "b")]))


def test_editing_one_molecule_of_a_collection():
    collection = molecule_collection("m", [parse_smiles("C"), parse_smiles("CC")], ["one", "two"])
    with pytest.raises(UserError, match="collection"):
        edits.AddNode("2").apply(collection)
    ethane = collection.member("two")
    steps = [edits.AddNode("2"), edits.AddEdge("1", "2", "Double"), edits.SetDisplayName("2", "O")]
    edited = with_positions(edits.apply_edits(ethane, steps))
    assert edited.node_table.column("element").texts == list(edited.node_names) == ["C", "C", "O"]
    assert edited.edge_types.texts == ["single", "double"]
    assert edited.members.of_node.tolist() == [0, 0, 0]
    assert edited.members.table.column("SMILES").texts == ("",)
    assert np.array_equal(edited.positions[:2], ethane.positions)
    with pytest.raises(UserError, match="already bonded"):
        edits.AddEdge("0", "1", "triple").apply(ethane)


def test_inner_graphs_follow_their_nodes():
    graph = load_dataset("nested-motifs", {"graphs": 30})
    steps = [
        edits.SetInnerGraph("0", drawing("xy", [("x", "y")])),
        edits.RenameNode("1", "renamed"),
    ]
    steps += [edits.DeleteNodes(["2"]), edits.SetInnerGraph("3", None)]
    edited = edits.apply_edits(graph, steps)
    assert set(edited.inner.members.ids) == set(edited.node_ids) - {"3"}
    assert edited.inner.member("0").node_ids == ("x", "y")
    assert edge_facts(edited.inner.member("renamed")) == edge_facts(graph.inner.member("1"))


def test_history_undoes_redoes_and_forgets():
    start = edits.History(drawing("a"))
    second = start.apply(edits.AddNode("b", 0, 1), edits.AddEdge("a", "b"))
    assert second.undo().graph is start.graph
    assert second.undo().redo().graph is second.graph
    assert not second.undo().apply(edits.AddNode("c", 0, 1)).can_redo
    assert not start.apply().can_undo
    assert start.undo().redo() is start
    for step in range(UNDO_STEPS + 5):
        second = second.apply(edits.MoveNodes(["a"], [(step, 0)]))
    assert len(second.past) == UNDO_STEPS
