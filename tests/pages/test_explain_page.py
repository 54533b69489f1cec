from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.edits import DeleteEdges
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.table import Numbers, Table
from engine.training.target import Target
from engine.workspace.desk import Desk
from engine.workspace.subject import selected_target
from tests.pages.at_once import AtOnce
from tests.samples import quick_run, random_graph, with_edge_details


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Gives a desk with this run, and a function that shows one of the page's views on it."""

    def open_run(run):
        desk, scenes = Desk(tmp_path, AtOnce()), []
        desk.open_entry(desk.library.save(run))
        desk.ask(Question(Target(), "saliency"), ("distance",))
        monkeypatch.setattr("pages.explain.current_desk", lambda: desk)
        monkeypatch.setattr(
            "pages.widgets.explain.board.graph_canvas", lambda scene, **_: scenes.append(scene)
        )

        def show(view):
            app = AppTest.from_string("from pages.explain import render; render()")
            app.session_state["explain/view"] = view
            assert not app.run(timeout=120).exception
            return app

        return desk, show, scenes

    return open_run


def molecules():
    smiles = ["CCCCCCO", "c1ccccc1N", "CCO", "CCN", "C", "CCCl", "OCCO", "NCCN", "CC=O", "CCC"]
    table = Table((Numbers("size", np.arange(10.0)),), label="size")
    return molecule_collection("few", [parse_smiles(one) for one in smiles], smiles, table)


def edge_labelled():
    return replace(with_edge_details(random_graph(nodes=10, edges=24)), node_table=Table())


@pytest.mark.parametrize(
    ("graph", "model", "task"),
    [
        (random_graph(nodes=10, edges=24), "gcn", "link"),
        (edge_labelled(), "gcn", "edge"),
        (molecules(), "gin", "graph"),
        (random_graph(nodes=12, edges=20), "mlp", "node"),
    ],
    ids=["link", "edge", "regression", "no edges used"],
)
def test_every_view_draws_for_every_task(opened, graph, model, task):
    _, show, scenes = opened(quick_run(graph, model, task))
    for view in ("Scores", "Verdict", "What if", "Data set"):
        assert not show(view).info
        assert scenes.pop().caption.startswith("For " if view == "What if" else "Why ")
    assert bool(show("Compare").info) == (model == "mlp")


def test_a_method_that_cannot_work_says_why(opened):
    desk, show, _ = opened(quick_run(random_graph(), "gcn"))
    desk.ask(Question(Target(), "attention"), ())
    assert "attention" in show("Scores").info[0].value


def test_the_class_that_a_slow_browser_still_shows_is_no_choice_for_the_next_node(opened):
    desk, show, scenes = opened(run := quick_run(random_graph(), "gcn"))
    classes = run.predictions.argmax(axis=1)
    first, second = (int(np.argmax(classes == one)) for one in np.unique(classes)[:2])
    desk.select(Selection((run.graph.node_ids[first],)))
    app = show("Scores")
    as_first_drawn = app._tree.get_widget_states()
    desk.select(Selection((run.graph.node_ids[second],)))
    app.run()
    app._run(as_first_drawn)
    assert scenes[-1].caption.startswith(f"Why {run.objective.names[classes[second]]} ")


def test_changing_an_atom_leaves_the_graph_alone_until_it_is_kept(opened):
    desk, show, scenes = opened(quick_run(molecules(), "gin"))
    app = show("What if")

    def run_unfolded():
        app.session_state["explain/what-if/additions"] = True
        app.run()

    run_unfolded()
    boxes = {box.label: box for box in app.selectbox}
    boxes["Atom"].set_value("6")
    boxes["Element"].set_value("N")
    run_unfolded()
    next(button for button in app.button if button.label == "Change").click().run()
    assert (scenes[-1].graph.display_names[6], desk.shown.display_names[6]) == ("N", "O")
    after = float(app.metric[0].value)
    next(button for button in app.button if button.label == "Keep in the graph").click().run()
    assert desk.shown.display_names[6] == "N"
    assert desk.applied.predictions[0, 0] == pytest.approx(after, rel=1e-3)


def test_the_selection_names_a_pair(opened):
    graph = random_graph()
    desk, _, _ = opened(quick_run(graph, "gcn", "link"))
    desk.select(Selection(("n1", "n23")))
    assert selected_target(desk, "link").link == ("n1", "n23")
    desk.select(Selection(edges=(7,)))
    assert selected_target(desk, "edge").link == tuple(f"n{row}" for row in graph.edges[:, 7])
    desk.select(Selection())
    desk.edit(DeleteEdges(graph.edge_ids.tolist()))
    with pytest.raises(UserError, match="has none"):
        selected_target(desk, "link")


def test_the_options_show_what_the_explanation_used(opened):
    desk, show, _ = opened(quick_run(random_graph(), "gcn"))
    app = show("Scores")

    def choose(method):
        next(one for one in app.selectbox if one.label == "Method").select(method).run(timeout=60)

    def steps():
        return next(one for one in app.number_input if one.label == "Steps")

    choose("integrated-gradients")
    steps().set_value(4)
    next(one for one in app.button if one.label == "Explain").click().run(timeout=60)
    assert (steps().value, desk.bookmarks.question.options) == (4, (("steps", 4),))
    choose("saliency")
    choose("integrated-gradients")
    assert (steps().value, desk.bookmarks.question.options) == (50, ())
