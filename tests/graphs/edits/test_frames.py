import numpy as np
import pandas as pd
from hypothesis import assume, given

from engine.graphs.edits import AddColumn, AddNode, apply_edits, empty_graph
from engine.graphs.edits.frames import edge_frame, edge_frame_edits, node_frame, node_frame_edits
from engine.graphs.stacking import next_edge_id
from tests.graphs.strategies import edge_facts, graphs


@given(graphs())
def test_an_untouched_frame_means_no_edits(graph):
    assert node_frame_edits(graph, node_frame(graph)) == []
    assert edge_frame_edits(graph, edge_frame(graph)) == []


@given(graphs())
def test_the_graph_comes_to_match_the_edited_node_frame(graph):
    assume(graph.node_count > 1)
    frame = node_frame(graph).drop(index=0)
    frame.loc[1, ["id", "class", "age", "up"]] = ["007", "new class", np.nan, 4.0]
    frame.loc[99] = {"id": "NA", "age": 3.0, "up": 0.0, "down": 1.0}
    edited = apply_edits(graph, node_frame_edits(graph, frame))
    expected = frame.reset_index(drop=True).astype(node_frame(edited).dtypes)
    pd.testing.assert_frame_equal(node_frame(edited), expected)


@given(graphs())
def test_the_graph_comes_to_match_the_edited_edge_frame(graph):
    assume(graph.edge_count > 1)
    frame = edge_frame(graph).drop(index=0)
    frame.loc[1, ["target", "weight", "type"]] = ["n0", 0.5, "changed"]
    frame.loc[99] = {"source": "n0", "target": "n0", "weight": 2.0, "type": "added", "since": 7.0}
    edited = apply_edits(graph, edge_frame_edits(graph, frame))
    expected = frame.reset_index(drop=True).astype(edge_frame(edited).dtypes)
    pd.testing.assert_frame_equal(edge_frame(edited), expected)
    assert edited.edge_ids[:-1].tolist() == graph.edge_ids[1:].tolist()


def test_half_filled_rows():
    graph = AddNode("a", 0, 0).apply(empty_graph())
    nodes, edges = node_frame(graph), edge_frame(graph)
    nodes.loc[1] = None
    assert apply_edits(graph, node_frame_edits(graph, nodes)).node_ids == ("a", "1")
    edges.loc[0] = ["a", None, np.nan, None]
    assert edge_frame_edits(graph, edges) == []
    edges.loc[0, "target"] = " a"
    edited = apply_edits(graph, edge_frame_edits(graph, edges))
    assert edge_facts(edited) == {
        next_edge_id(graph): {"ends": ("a", "a"), "weight": 1, "type": ""}
    }


def test_a_column_named_id_is_not_the_id():
    graph = apply_edits(empty_graph(), [AddNode("a", 0, 0), AddColumn("nodes", "id", "text")])
    frame = node_frame(graph)
    frame.loc[0, "id"] = "b"
    edited = apply_edits(graph, node_frame_edits(graph, frame))
    assert (edited.node_ids, edited.node_table.column("id").texts) == (("a",), ("b",))
