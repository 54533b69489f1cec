import re

import pytest
from playwright.sync_api import expect

from engine.graphs.datasets import load_dataset
from engine.graphs.edits import DeleteEdges
from engine.training.predictor import Predictor
from engine.training.target import Target
from engine.workspace.desk import Desk
from tests.browser.canvas_driver import Canvas
from tests.browser.server import START_SECONDS
from tests.samples import quick_run

VERDICT = re.compile("Supported|Unstable|No better than chance|Undecidable")


@pytest.fixture(scope="module")
def run():
    return quick_run(load_dataset("karate"), "gcn", epochs=15)


@pytest.fixture(scope="module")
def server(start_server, run):
    started = start_server()
    desk = Desk(started.home / "work", workers=None)
    desk.open_entry(desk.library.save(run))
    return started


def show(page, view):
    page.get_by_test_id("stMain").get_by_text(view, exact=True).click()


def explaining(page, server, node):
    page.goto(f"{server.url}/explain")
    # The first of these is a deep link into a cold server, which imports torch before it paints.
    page.wait_for_selector("canvas", timeout=1000 * START_SECONDS)
    canvas = Canvas(page)
    canvas.search(node)
    canvas.wait_for(lambda state: state.caption.endswith(f"for node {node}"))
    return canvas


def test_a_method_and_its_verdict_survive_a_refresh_and_go_into_a_report(page, server):
    assert explaining(page, server, "2").state().steps > 1
    page.get_by_role("combobox", name="Method").fill("Random")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No better than chance")).to_be_visible()
    page.reload()
    expect(page.get_by_text("No better than chance")).to_be_visible()
    show(page, "Verdict")
    expect(page.get_by_text(re.compile("5 seeds share"))).to_be_visible()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Report (HTML)").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert "--target=2 --method=random --seed=0 --check" in report
    page.set_content(report)
    expect(page.get_by_role("heading", name="To reproduce it")).to_be_visible()


def test_what_if_gives_a_fresh_prediction_and_edits_only_when_kept(page, server, run):
    canvas, graph = explaining(page, server, "2"), run.graph
    show(page, "What if")
    canvas.wait_for(lambda state: state.caption.startswith("For node 2"))
    canvas.click_edge("2", "32")
    edited = DeleteEdges(graph.edge_ids[graph.edge_rows("2", "32")].tolist()).apply(graph)
    after = Predictor(run, edited).predict(Target("2"))
    expect(page.get_by_text(f"{after.max():.1%}", exact=True)).to_be_visible()
    assert canvas.state().edges == graph.edge_count
    page.get_by_role("button", name="Keep in the graph").last.click()
    canvas.wait_for(edges=graph.edge_count - 1)


def test_methods_lie_side_by_side_each_with_a_verdict(page, server):
    explaining(page, server, "8")
    show(page, "Compare")
    expect(page.get_by_text("Top edges in common")).to_be_visible()
    methods = page.get_by_test_id("stMultiSelect").inner_text().split("\n")
    expect(page.get_by_text(VERDICT)).to_have_count(len([name for name in methods if name.strip()]))
    assert Canvas(page, index=2).state().selected == ["8"]
