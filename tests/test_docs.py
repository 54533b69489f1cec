"""The manual's links lead somewhere, and its examples of adding a method work."""

import re
from pathlib import Path

import pytest

from engine.explain.checks.verdict import assess
from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.models.declaration import ARCHITECTURES
from engine.training.predictor import Predictor
from engine.training.target import Target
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


def test_the_example_explainer_explains_the_example_model(monkeypatch):
    names = {}
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    for registry, added in ((ARCHITECTURES, names["GRAPHCONV"]), (EXPLAINERS, names["EDGE_SLOPE"])):
        monkeypatch.setitem(registry._by_name, added.name, added)
    predictor = Predictor(quick_run(random_graph(), "graphconv"))
    explanation = explain(predictor, Question(Target("n3"), "edge-slope"))
    assert explanation.edge_scores.any()
    assert assess(predictor, explanation).sentence
