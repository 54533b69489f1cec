"""The Graph page's panels, run without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from engine.figures.scene import Selection
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import AddNode, empty_graph
from engine.graphs.readers import Upload, read_graph
from engine.graphs.record import Graph
from engine.workspace.desk import Desk

ODD_GRAPHS = {
    "empty": empty_graph,
    "lone node": lambda: Graph.build("one", ["a"], []),
    "no edges": lambda: Graph.build("dust", "abc", []),
    "triangles": lambda: pasted("a b\nb c\nc a\nd e\ne f\nf d"),
    "directed path": lambda: Graph.build("path", "012", [(0, 1), (1, 2)], directed=True),
    "methane": lambda: pasted("C"),
    "salt": lambda: pasted("[Na+].[Cl-]"),
    "molecules": lambda: pasted("C\n[Na+].[Cl-]\nc1ccccc1O"),
    "hypergraph": lambda: load_dataset("southern-women"),
    "nested": lambda: load_dataset("nested-motifs"),
}


def pasted(text):
    return read_graph(Upload.from_text(text)).graph


@pytest.fixture
def desk(tmp_path, workers, monkeypatch):
    desk = Desk(tmp_path, workers)
    desk.open_graph(load_dataset("karate"), own=False)
    monkeypatch.setattr("pages.graph.current_desk", lambda: desk)
    monkeypatch.setattr("pages.widgets.canvas._component", lambda **_: None)
    monkeypatch.setattr("pages.widgets.jobs.GLANCE_SECONDS", 120)
    return desk


def show(panel, **state):
    app = AppTest.from_string("import pages.graph; pages.graph.render()", default_timeout=180)
    for key, value in state.items():
        app.session_state[f"graph/{key}"] = value
    return rerun(app, panel)


def rerun(app, panel):
    app.session_state["panel"], app.session_state["graph/roles"] = panel, True
    app.run()
    assert not app.exception
    return app


def press(app, label):
    panel = app.session_state["panel"]
    next(button for button in app.button if button.label == label).click()
    return rerun(app, panel)


def send_twice(app, panel):
    """As a browser does that has not yet drawn the answer to the first time."""
    states = app._tree.get_widget_states()
    for _ in range(2):
        app.session_state["panel"] = panel
        assert not app._run(states).exception


def titles(desk):
    return sorted(entry.about.title for entry in desk.library.entries())


@pytest.mark.parametrize("kind", ODD_GRAPHS)
def test_every_panel_shows_an_odd_graph(desk, kind):
    desk.open_graph(ODD_GRAPHS[kind](), own=False)
    desk.select(Selection(desk.shown.node_ids[:1], tuple(desk.shown.edge_ids[:1].tolist())))
    app = show("About")
    for panel in ("Gallery", "Open", "Draw", "Transform", "Saved"):
        assert not rerun(app, panel).error


def test_a_preview_changes_nothing_until_it_is_opened(desk):
    app = show("Open", source="Paste", pasted="a b\nb c")
    assert desk.graph.node_count == 34
    press(app, "Open")
    assert desk.graph.node_ids == ("a", "b", "c")
    assert titles(desk) == ["Pasted text"]


def test_choosing_the_target_as_the_source_swaps_them(desk):
    app = show("Open", source="Paste", pasted="from,to\na,b\nb,c")
    app.selectbox(key="graph/choice/source").select("to")
    press(rerun(app, "Open"), "Open")
    ends = [[desk.graph.node_ids[row] for row in side] for side in desk.graph.edges]
    assert ends == [["b", "c"], ["a", "b"]]


def test_a_slow_browsers_old_target_does_not_undo_a_swap(desk):
    app = show("Open", source="Paste", pasted="from,to\na,b\nb,c")
    app.selectbox(key="graph/choice/source").select("to")
    send_twice(app, "Open")
    ends = {box.label: box.value for box in app.selectbox}
    assert (ends["Source"], ends["Target"]) == ("to", "from")


def test_a_slow_browsers_old_title_does_not_undo_a_rename(desk):
    desk.open_graph(pasted("a b\nb c"), own=True)
    app = show("Saved")
    app.text_input(key="graph/name").input("Lecture 3")
    send_twice(app, "Saved")
    assert titles(desk) == ["Lecture 3"]
    next(box for box in app.text_input if box.label == "Name").input("Lecture 4")
    rerun(app, "Saved")
    assert (titles(desk), desk.graph.name) == (["Lecture 4"], "Lecture 4")


def test_an_absent_data_set_is_not_downloaded_unasked(desk, monkeypatch):
    monkeypatch.setattr(desk, "workers", None)
    assert "Download PubMed" in [one.label for one in show("Open", dataset="pubmed").button]


def test_a_transform_keeps_the_saved_original_and_can_be_undone(desk):
    desk.open_graph(pasted("a b\nb c"), own=True)
    press(show("Transform", transform="master-node"), "Apply")
    assert desk.graph.node_count == 4
    assert titles(desk) == ["Pasted text", "Pasted text, master node"]
    desk.undo()
    assert desk.graph.node_count == 3


def test_a_member_is_edited_as_a_copy(desk):
    desk.open_graph(ODD_GRAPHS["molecules"](), own=True)
    original = desk.bookmarks.graph_entry
    show("Gallery").button(key="graph/show/2").click().run()
    press(show("Draw"), "Edit a copy of this graph")
    assert (desk.graph.graph_count, desk.graph.node_count) == (1, 7)
    assert desk.library.load(original).graph_count == 3


def test_a_value_is_set_for_the_selection_or_refused(desk):
    desk.select(Selection(edges=(0, 1)))
    app = show("Draw")
    app.text_input(key="graph/set/edges/value").input("heavy")
    assert "heavy" in press(app, "Set").error[0].value
    app.text_input(key="graph/set/edges/value").input("2.5")
    assert not press(app, "Set").error
    assert desk.graph.weights[:3].tolist() == [2.5, 2.5, 1]


def test_edits_inside_a_node_go_to_its_inner_graph(desk):
    desk.open_graph(load_dataset("nested-motifs"), own=False)
    app = show("Draw", inside="5")
    app.text_input(key="graph/column/name").input("charge")
    press(app, "Add the column")
    assert "charge" in desk.graph.inner.node_table.names
    assert "charge" not in desk.graph.node_table.names


def test_another_label_leaves_the_features(desk):
    app = show("About")
    app.selectbox(key="graph/role/label").select("")
    rerun(app, "About").multiselect(key="graph/role/node_table").select("club")
    rerun(app, "About")
    assert desk.graph.node_table.features == ("club",)
    app.selectbox(key="graph/role/label").select("club")
    rerun(app, "About")
    assert (desk.graph.node_table.label, desk.graph.node_table.features) == ("club", ())


def test_a_name_outlasts_an_undo_and_deleting_asks_first(desk):
    desk.edit(AddNode("new", 0, 0))
    app = show("Saved")
    app.text_input(key="graph/name").input("Lecture 3")
    rerun(app, "Saved")
    desk.undo()
    press(press(rerun(app, "Saved"), "Delete…"), "Keep")
    assert titles(desk) == ["Lecture 3"]
    press(press(app, "Delete…"), "Delete")
    assert titles(desk) == []
