"""Every view of the Attention, Spectrum and Embeddings pages, run without a browser."""

import json
import os
from unittest import mock

import pytest
from streamlit.testing.v1 import AppTest

from engine.figures.scene import Selection
from engine.graphs.edits import empty_graph
from engine.graphs.record import Graph
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.text import plain
from tests.pages.test_graph_page import ODD_GRAPHS
from tests.samples import quick_run, random_collection, random_graph
from tests.workspace.test_own_model import opened

VIEWS = {
    "attention": [
        {"view": name} for name in ["Node", "Heads", "Graph", "Layers", "Training", "Matrix"]
    ],
    "spectrum": [
        *({"view": name} for name in ["Vectors", "Matrix", "Layout", "Cuts", "Fourier", "Lanczos"]),
        {"view": "Cuts", "cut": "Clusters", "kind": "Random-walk"},
        *({"view": "Filters", "filter": name} for name in ("Chebyshev", "Learned")),
    ],
    "embeddings": [
        {"view": "Map", "dimensions": "3-D"},
        *({"view": "Training", "dimensions": name} for name in ("3-D", "2-D")),
        *({"view": "Over-smoothing", "study": name} for name in ("Averaging alone", "This model")),
    ],
}


@pytest.fixture
def desk(tmp_path, workers, monkeypatch):
    desk = Desk(tmp_path, workers)
    for page in VIEWS:
        monkeypatch.setattr(f"pages.{page}.current_desk", lambda: desk)
    monkeypatch.setattr("pages.widgets.canvas._component", lambda **_: None)
    monkeypatch.setattr("pages.widgets.jobs.GLANCE_SECONDS", 120)
    return desk


def show(page, *views):
    app = AppTest.from_string(f"import pages.{page}; pages.{page}.render()", default_timeout=180)
    for view in views:
        for key, value in view.items():
            app.session_state[f"{page}/{key}"] = value
        assert not [error.stack_trace for error in app.run().exception], view
        yield app


def apply(desk, run, graph):
    desk.open_graph(graph, own=False)
    desk.applied = AppliedRun(run, desk.graph)
    desk.select(Selection(desk.shown.node_ids[:1]))


@pytest.mark.parametrize("kind", ["lone node", "no edges", "directed path", "salt"])
def test_every_view_shows_an_odd_graph_or_says_why_not(desk, kind):
    # Such a graph has nothing to train on, so it gets a model that reads degrees alone.
    edges = random_graph().edges.T
    bare = Graph.build("bare", [f"n{row}" for row in range(24)], edges)
    run = quick_run(bare, "gat", "link", derived_features="degree")
    apply(desk, run, ODD_GRAPHS[kind]())
    for page, views in VIEWS.items():
        for view, app in zip(views, show(page, *views), strict=True):
            assert app.get("plotly_chart") or app.info or app.markdown, view


def test_an_empty_graph_gets_a_message(desk):
    desk.open_graph(empty_graph(), own=False)
    (app,) = show("spectrum", {})
    assert "no nodes" in app.info[0].value


def test_two_triangles_need_no_model_to_show_two_zeros(desk):
    desk.open_graph(ODD_GRAPHS["triangles"](), own=False)
    (app,) = show("spectrum", {"view": "Vectors"})
    assert "comes 2 times" in app.caption[-1].value


def test_a_presentation_enlarges_a_charts_type_and_leaves_the_kept_chart_alone(desk):
    desk.open_graph(ODD_GRAPHS["triangles"](), own=False)
    (app,) = show("spectrum", {"view": "Vectors"})
    sizes = []
    for presenting in (True, False):
        app.session_state["presenting"] = presenting
        layout = json.loads(app.run().get("plotly_chart")[0].proto.spec)["layout"]
        sizes.append(layout["yaxis"].get("tickfont"))
    assert sizes == [{"size": 16}, None]


def test_a_kept_view_gives_way_to_another_choice_and_another_graph(desk):
    desk.open_graph(ODD_GRAPHS["triangles"](), own=False)
    runs = show("spectrum", {"vector": 3}, {"kind": "Plain"}, {})
    assert plain("λ₃ = 1.5.") in next(runs).markdown[0].value
    assert plain("λ₃ = 3.") in next(runs).markdown[0].value
    desk.open_graph(ODD_GRAPHS["no edges"](), own=False)
    assert plain("λ₃ = 0.") in next(runs).markdown[0].value


@pytest.mark.parametrize(
    ("page", "model"),
    [("attention", "transformer"), ("spectrum", "ada-lanczos"), ("embeddings", "sagpool")],
)
def test_every_view_charts_a_member_of_a_collection(desk, page, model):
    graph = random_collection()
    apply(desk, quick_run(graph, model), graph)
    for view, app in zip(VIEWS[page], show(page, *VIEWS[page]), strict=True):
        assert app.get("plotly_chart"), view


def test_slow_studies_come_back_from_a_worker(desk):
    graph = random_graph()
    apply(desk, quick_run(graph, "gcn"), graph)
    views = [
        {"view": "Training", "method": "t-SNE"},
        {"view": "Over-smoothing", "study": "Trained deeper"},
    ]
    assert all(app.get("plotly_chart") for app in show("embeddings", *views))


@mock.patch.dict(os.environ)
@pytest.mark.parametrize("function", ["gat", "gcn"])
def test_a_model_from_a_script_shows_all_but_its_training(desk, function):
    run = opened(function)[2].run
    apply(desk, run, run.graph)
    for page in ("attention", "embeddings"):
        for view, app in zip(VIEWS[page], show(page, *VIEWS[page]), strict=True):
            if (page, function) == ("attention", "gcn"):
                assert app.button[0].label == "Train a GAT"
            elif view["view"] == "Training":
                assert "no earlier weights" in app.info[0].value
            else:
                assert app.get("plotly_chart"), view


def test_a_signal_painted_on_one_member_stays_off_the_others(desk, monkeypatch):
    clicks = [Selection(("0",))]

    def canvas(_scene, on_select, **_):
        if clicks:
            on_select(clicks.pop())

    def is_blank():
        return any("Click nodes to paint" in one.value for one in app.run().markdown)

    monkeypatch.setattr("pages.spectrum.graph_canvas", canvas)
    desk.open_graph(random_collection(), own=False)
    (app,) = show("spectrum", {"view": "Fourier", "signal": "Paint your own"})
    assert not is_blank()
    desk.show_member(desk.graph.members.ids[1])
    assert is_blank()
