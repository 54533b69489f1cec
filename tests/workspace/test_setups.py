import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.datasets import load_dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.edits import AddEdge, MoveNodes
from engine.graphs.generators import generate_graph
from engine.graphs.record import Recipe
from engine.training.settings import choose_settings
from engine.training.target import Target
from engine.training.train import train
from engine.workspace import archive
from engine.workspace.desk import Desk
from engine.workspace.desks import desk_folder
from engine.workspace.jobs import TrainingRequest
from engine.workspace.setups import Setup, graph_of, set_up
from engine.workspace.setups.apply import open_copy
from engine.workspace.setups.capture import is_rearranged, setup_of, with_copy
from engine.workspace.setups.script import GRAPH_FILE, script_for
from tests.samples import quick_run, random_graph
from tests.workspace.test_desk import settled

SMALL = "data=communities&data.homophily=0.6&model=sage&model.epochs=5&model.depth=3&seed=4"
texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=12)


@pytest.fixture
def desks(tmp_path, workers, monkeypatch):
    """A lecturer's and a student's, both empty."""
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    return [Desk(desk_folder(visitor), workers) for visitor in ("lecturer", "student")]


def passed_on(setup):
    return Setup.from_query(f"https://example.org/gnn/{setup.page}?{setup.to_query()}")


@given(st.lists(texts, max_size=3), texts, texts, st.integers(0, 2**32 - 1))
def test_any_text_survives_a_link(nodes, name, view, seed):
    setup = Setup(
        page="explain",
        source=Recipe("data", "communities", (("homophily", 0.5),)),
        training=TrainingRequest("gat", "node", seed, {"heads": "2"}),
        member=name,
        selection=Selection(tuple(nodes), (3, 9)),
        question=Question(Target(), "shapley", seed, name, view, (("samples", "9"),)),
        beside=("saliency", "random"),
        views={"view": view},
        step=3,
    )
    assert passed_on(setup) == setup


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("data=../../etc/passwd", "no data set"),
        ("data=communities&data.homophily=7", "homophily must be"),
        ("data=karate&generator=grid", "two graphs"),
        ("data=karate&data=cora", "more than once"),
        ("data=karate&model=gcn&model.epochs=99999999999", "epochs must be"),
        ("data=karate&model=gcn&model.depth=nan", "depth must be"),
        ("data=karate&model=gcn&seed=-1", "'seed' must be"),
        ("data=karate&model=own", "own|no model"),
        ("data=karate&node=99", "no node '99'"),
        ("data=karate&graph=3", "not a collection"),
        ("data=karate&method=tarot", "no explainer"),
        ("data=karate&beside=tarot&method=saliency", "no explainer"),
        ("data=karate&modle=gcn", "modle"),
        ("page=admin", "no page"),
        ("edges=a-b-c", "pairs of ids"),
        ("edges=a-b&labels=z:red", "colon"),
        ("edges=" + "a-b," * 3000, "longer than"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_link_names_its_fault_and_changes_nothing(desks, query, cause):
    desk = desks[0]
    with pytest.raises(UserError, match=cause):
        set_up(desk, Setup.from_query(query))
    assert desk.graph.node_count == 0
    assert desk.training is None


def test_a_mail_programs_additions_are_passed_over():
    assert Setup.from_query("data=Karate&utm_source=mail", strict=False).source.name == "karate"


def test_a_graph_can_be_written_out():
    graph = graph_of(Setup.from_query("edges=a-b, b-c,,d&labels=a:red,c:blue"))
    assert graph.node_ids == ("a", "b", "c", "d")
    assert graph.edges.T.tolist() == [[0, 1], [1, 2]]
    assert graph.node_table.label_column.texts == ["red", "", "blue", ""]


def test_a_link_to_built_in_data_repeats_the_run_and_only_once(desks):
    lecturer, student = desks
    set_up(lecturer, Setup.from_query(f"{SMALL}&node=7&method=occlusion&class=1"))
    link = passed_on(setup_of(settled(lecturer), "explain", {"view": "Verdict"}))
    assert link.copy is None
    assert link.training.changes == {"depth": "3", "epochs": "5"}
    set_up(student, link)
    np.testing.assert_array_equal(settled(student).run.predictions, lecturer.run.predictions)
    assert student.bookmarks.question == Question(Target("7"), "occlusion", class_name="1")
    set_up(student, link)
    assert student.training is None


def test_edits_and_drags_travel_as_a_copy(desks):
    lecturer, student = desks
    lecturer.open_work(quick_run(load_dataset("karate"), "gcn"))
    assert not is_rearranged(lecturer.graph)
    lecturer.move(MoveNodes(("2",), ((40.0, 50.0),)))
    assert is_rearranged(lecturer.graph)
    lecturer.edit(AddEdge("16", "26"))
    setup = setup_of(lecturer, "messages", {})
    assert setup.source is None
    link = passed_on(with_copy(lecturer, setup))
    assert open_copy(student, link)
    assert student.graph.positions[2].tolist() == [40, 50]
    assert student.applied.is_edited
    np.testing.assert_array_equal(student.applied.predictions, lecturer.applied.predictions)
    student.edit(AddEdge("16", "27"))
    assert open_copy(student, link)
    assert student.graph.edge_count == lecturer.graph.edge_count


def test_another_server_falls_back_on_the_recipe_if_there_is_one(desks):
    absent = Setup(copy="0" * 32)
    assert not open_copy(desks[0], replace(absent, source=Recipe("data", "karate")))
    with pytest.raises(UserError):
        open_copy(desks[0], absent)


def test_a_saved_graph_of_an_absent_data_set_is_shared_without_a_download(desks, monkeypatch):
    monkeypatch.delenv("HOPSCOPE_DATA", raising=False)
    monkeypatch.setattr(DataFiles, "read", lambda *_: pytest.fail("It would download"))
    desks[0].open_work(replace(random_graph(), recipe=Recipe("data", "pubmed")))
    assert setup_of(desks[0], "graph", {}).source is None


def test_the_manual_shows_the_very_script():
    graph = load_dataset("karate")
    settings = choose_settings(graph, "gat", "node", 7, {"heads": 2})
    script = script_for(replace(quick_run(graph, "gat"), settings=settings))
    assert script in (Path(__file__).parents[2] / "docs" / "sharing.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "make",
    [
        lambda: load_dataset("communities", {"homophily": 0.6}),
        lambda: generate_graph("communities", {"seed": 3}),
        lambda: AddEdge("16", "26").apply(load_dataset("karate")),
        lambda: replace(random_graph(), name="'); raise SystemExit #"),
    ],
    ids=["data set", "generator", "edited", "own"],
)
def test_the_script_repeats_the_run(make, tmp_path, monkeypatch):
    graph = make()
    run = train(graph, choose_settings(graph, "gat", None, 5, {"epochs": 4, "heads": 2}), "cpu")
    script = script_for(run)
    monkeypatch.chdir(tmp_path)
    if GRAPH_FILE in script:
        archive.save(graph, tmp_path / GRAPH_FILE)
    (tmp_path / "repeat.py").write_text(script)
    runpy.run_path("repeat.py")
    repeated = archive.load_run(tmp_path / "run.hopscope")
    assert repeated.settings == run.settings
    np.testing.assert_array_equal(repeated.predictions, run.predictions)
    assert len(script.splitlines()) <= 12
