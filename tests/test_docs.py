"""The manual's links lead somewhere, and its examples of adding a method work."""

import re
from pathlib import Path

import pytest

from engine.explain.checks.verdict import assess
from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.figures.messages.subject import Subject
from engine.models.declaration import ARCHITECTURES
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.explain.cases import trained
from tests.explain.test_matrix import check_every_method
from tests.figures.messages.test_worksheet import assert_rebuilds
from tests.samples import quick_run, random_graph

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.fixture
def examples_added(monkeypatch):
    names = {}
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    for registry, added in ((ARCHITECTURES, names["GRAPHCONV"]), (EXPLAINERS, names["SLOPE"])):
        monkeypatch.setitem(registry._by_name, added.name, added)


def test_the_example_model_is_spelt_out_and_explained(examples_added):
    predictor = Predictor(quick_run(random_graph(weighted=True), "graphconv"))
    for sheet in assert_rebuilds(Subject(predictor, "n3")):
        assert "opaque" not in {entry["kind"] for entry in sheet["quantities"]}
    explanation = explain(predictor, Question(Target("n3"), "slope"))
    assert explanation.edge_scores.any()
    assert assess(predictor, explanation).sentence


@pytest.mark.parametrize("task", ["node", "link", "graph"])
@pytest.mark.parametrize("model", ["mlp", "gcn"])
def test_the_example_explainer_passes_what_every_method_must(examples_added, model, task):
    others = {one.name for one in EXPLAINERS} - {"slope"}
    check_every_method(trained(model, task, epochs=1), left_out=others)
