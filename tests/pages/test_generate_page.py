"""Every view of the Generate page on the user's own collection, run without a browser."""

import networkx as nx
import pytest
from streamlit.testing.v1 import AppTest

from engine.workspace.desk import Desk
from engine.workspace.generation import Studio
from tests.generate.shapes import collection_of, molecules
from tests.workspace.test_generation import ended

BRIEFLY = {"steps": 10, "graphrnn.batch_size": 2, "graphvae.batch_size": 2}
FEW = {"graphrnn.samples": 12, "graphvae.samples": 12}


@pytest.fixture
def show(tmp_path, workers, monkeypatch):
    desk, start = Desk(tmp_path, workers), Studio.attempt
    monkeypatch.setattr("pages.widgets.state._desks.of", lambda _: desk)
    monkeypatch.setattr("pages.widgets.generate.subject.desk_folder", lambda _: tmp_path)
    monkeypatch.setattr("pages.widgets.canvas._component", lambda **_: None)
    monkeypatch.setattr(Studio, "attempt", lambda *given, **named: ended(start(*given, **named)))
    app = AppTest.from_string("import pages.generate; pages.generate.render()", default_timeout=180)

    def run(collection=None, **views):
        if collection is not None:
            desk.open_graph(collection, own=False)
        for name, value in (BRIEFLY | FEW | views).items():
            app.session_state[f"generate/{name}"] = value
        assert not [error.stack_trace for error in app.run().exception], views
        return app

    return run


@pytest.mark.parametrize(
    "make", [molecules, lambda: collection_of([nx.path_graph(2)] * 10)], ids=["smiles", "pairs"]
)
def test_every_view_works_on_the_users_collection(show, make):
    app = show(make())
    assert app.selectbox[0].value == "desk"
    assert bool(app.metric) == (make is molecules)
    for view, model in (
        ("Scores", "GraphRNN"),
        ("Build", "GraphRNN"),
        ("Complete", "GraphRNN"),
        ("Build", "GraphVAE"),
        ("Latent", "GraphVAE"),
    ):
        app = show(view=view, model=model)
        assert not app.info
        assert not app.warning
        cards = [one for one in app.button if one.label.startswith("![]")]
        assert app.get("plotly_chart") or len(cards) == 6


def test_a_collection_that_is_too_large_gives_way_with_its_reason(show):
    app = show(collection_of([nx.path_graph(39)] * 10), model="GraphVAE")
    assert app.selectbox[0].value == "community-small"
    assert any("2 to 38 nodes" in one.value for one in app.caption)
