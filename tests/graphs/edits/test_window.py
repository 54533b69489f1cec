from engine.graphs.edits import apply_edits
from engine.graphs.edits.frames import edge_frame, edge_frame_edits
from engine.graphs.edits.window import MOST_ROWS, edge_window, node_window
from engine.graphs.record import Graph

PATH = Graph.build(
    "path", [f"n{row}" for row in range(2000)], [(row, row + 1) for row in range(1999)]
)


def test_the_selection_and_its_neighbours_come_first():
    window = node_window(PATH, ["n1500"], [])
    assert window.node_ids[:4] == ("n1500", "n1499", "n1501", "n0")
    assert window.node_count == MOST_ROWS


def test_an_edit_in_the_window_reaches_that_edge_of_the_whole_graph():
    window = edge_window(PATH, [], [1700])
    frame = edge_frame(window)
    frame.loc[0, "weight"] = 3.0
    edited = apply_edits(PATH, edge_frame_edits(window, frame))
    assert edited.edge_count == 1999
    assert (edited.weights != 1).nonzero()[0].tolist() == [1700]
