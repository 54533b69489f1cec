"""Following a link, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from engine.workspace.desk import Desk
from tests.pages.at_once import AtOnce
from tests.samples import random_graph


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk(tmp_path, AtOnce())
    desk.open_graph(random_graph(), own=False)
    monkeypatch.setattr("pages.widgets.share.follow.current_desk", lambda: desk)
    monkeypatch.setattr("pages.widgets.share.follow.wait_for_models", lambda: None)
    return desk


def followed(**query):
    script = "from pages.widgets.share.follow import follow_link; follow_link('graph')"
    app = AppTest.from_string(script, default_timeout=60)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def test_a_link_keeps_the_graph_unless_it_names_one_and_then_leaves_the_address(desk):
    assert not followed(node="n5").query_params
    assert (desk.graph.node_count, desk.node) == (24, "n5")
    assert not followed(edges="a-b,b-c", transform="line-graph").query_params
    assert (desk.graph.node_count, desk.graph.edge_count) == (2, 1)


def test_a_link_asks_before_it_downloads_and_can_try_again(desk, failing_downloads):
    attempts = failing_downloads
    app = followed(data="pubmed")
    for count, label in enumerate(("Download PubMed", "Try again")):
        assert (app.button[0].label, len(attempts)) == (label, count)
        assert "no connection" in app.button[0].click().run().error[0].value
    assert not app.button[1].click().run().query_params
    assert (len(attempts), desk.graph.node_count) == (2, 24)
