"""What the Lessons page says, and keeps from saying, run without a browser."""

from html import unescape

import pytest
from streamlit.testing.v1 import AppTest

from engine.graphs.edits import DeleteEdges
from engine.lessons.catalogue import own_folder
from engine.workspace.desks import Desks
from tests.pages.at_once import AtOnce
from tests.samples import random_graph

LESSON = """# Mine
## Count <i>them</i>
show: page=spectrum&edges=a-b,b-c&show.view=Matrix
say: <img src=x> **plain**
guess: How many edges?
measure: count = edges
choice: Two | count = 2
choice: More | count > 2
see: A path has {count}.
claim: count = 2
"""


@pytest.fixture
def desks(tmp_path, workers, monkeypatch):
    """The user's own starts from a graph on offer, so that no first model is trained."""
    monkeypatch.setattr("engine.workspace.opening._offered", [random_graph()])
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    desks = Desks(lambda: workers)
    monkeypatch.setattr("pages.widgets.state._desks", desks)
    monkeypatch.setattr("pages.widgets.state.visitor", lambda: None)
    monkeypatch.setattr("pages.widgets.canvas._component", lambda **_: None)
    monkeypatch.setattr("pages.widgets.jobs.GLANCE_SECONDS", 120)
    own_folder().mkdir()
    return desks


def opened(text, **address):
    (own_folder() / "mine.txt").write_text(text)
    app = AppTest.from_string("import pages.lessons; pages.lessons.render()", default_timeout=180)
    app.query_params.update({"lesson": "mine", **address})
    return app.run()


def press(app, *labels):
    for label in labels:
        next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return "".join(block.proto.body for block in app.get("html"))


def test_findings_come_after_the_guess_and_go_when_the_graph_is_edited(desks):
    app = opened(LESSON)
    assert "&lt;img src=x&gt; **plain**" in press(app)
    assert not app.get("plotly_chart")
    assert "A path has" not in press(app, "More")
    assert app.get("plotly_chart")
    shown = press(app, "See what happened")
    assert "A path has <b>2</b>." in shown
    assert "✗ Your guess</small>More" in shown

    scratch = desks.scratch(None)
    scratch.edit(DeleteEdges((int(scratch.graph.edge_ids[0]),)))
    assert "A path has" not in press(app.run())
    assert "A path has <b>2</b>." in press(app, "Put the step back")
    assert desks.of(None).graph.name == "random"


def test_a_step_asks_before_it_downloads(desks, failing_downloads):
    asked = failing_downloads
    desks.scratch(None).workers = AtOnce()
    app = opened(LESSON + "case: Small |\ncase: Large | data=pubmed\n")
    assert "PubMed" in app.markdown[0].value
    assert not asked
    press(app, "Download PubMed")
    assert asked == ["PubMed"]
    assert "no connection" in app.error[0].value


def test_the_page_shows_the_generator_that_was_measured_and_trains_no_other(desks, monkeypatch):
    step = (
        "## One\nshow: page=generate&data=community-small&show.model=GraphRNN&show.steps=10\n"
        "  &show.graphrnn.samples=12&show.graphrnn.batch_size=2\nmeasure: n = sample-nodes 1\n"
    )
    monkeypatch.setattr("pages.widgets.generate.subject.visitor", lambda: None)
    monkeypatch.setattr(desks.of(None), "workers", None)
    desks.scratch(None).workers = AtOnce()
    app = opened(step)
    assert not app.exception
    assert app.get("download_button")[0].proto.label == "All 12 as JSON"


def test_a_false_claim_is_not_asserted(desks):
    app = opened(LESSON.replace("b-c", "b-c,c-a"))
    shown = unescape(press(app, "Skip the guess", "See what happened"))
    assert "A path has" not in shown
    assert "count: <b>3</b>" in shown
    assert "Answer</small>More" in shown


@pytest.mark.parametrize(
    ("text", "address", "said"),
    [
        (LESSON, {"at": "7"}, "steps 1 to 1"),
        (LESSON, {"lesson": "other"}, "There is no lesson"),
        (LESSON.replace("say:", "sai:\nsays:"), {}, "line 4"),
        (LESSON.replace("= edges", "= degree z"), {}, "line 6"),
        (LESSON.replace("show.view", "node"), {}, "line 3"),
    ],
)
def test_a_mistake_is_a_message_on_the_page(desks, text, address, said):
    app = opened(text, **address)
    if not app.error:
        press(app, "Two", "See what happened")
    assert not app.exception
    assert said in app.error[0].value
