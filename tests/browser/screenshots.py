"""Regenerates the docs' pictures and recording from the real app: `make screenshots`.

It needs Cora and MUTAG, from HOPSCOPE_DATA or a download.
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.canvas_driver import Canvas
from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.graph_page import GraphPage
from tests.browser.navigation import go_to
from tests.browser.recording import recording
from tests.browser.server import ROOT, Server
from tests.browser.watch import PATIENCE_MS

IMAGES = ROOT / "docs" / "images"
_CHARTS_DRAWN_MS = 2500


def shoot(page, name):
    page.mouse.move(700, 20)
    page.wait_for_timeout(_CHARTS_DRAWN_MS)
    page.screenshot(path=IMAGES / f"{name}.png")


def rest_at(page, step):
    canvas = Canvas(page)
    canvas.wait_for(lambda state: state.steps > step, pending=0)
    canvas.press("End", "Home")
    canvas.root.get_by_role("slider").fill(str(step + 1))
    canvas.root.get_by_role("slider").blur()


def open_data_set(page, url, title):
    app = GraphPage(page, url)
    app.start_from("Data set")
    app.button(title).click()
    app.canvas.wait_for(lambda state: state.caption.startswith("Preview"))
    app.button("Open and train").click()
    app.canvas.wait_for(lambda state: not state.caption.startswith("Preview"))
    go_to(page, "Train")
    app.sees("Test accuracy")


def karate(page, url):
    app = GraphPage(page, url)
    app.sees("GCN, trained")
    shoot(page, "graph")
    go_to(page, "Messages")
    expect(page.locator(".hopscope-arithmetic .answer").first).to_be_visible()
    Canvas(page).search("19")
    Canvas(page).wait_for(selected=["19"], pending=0)
    rest_at(page, 4)
    shoot(page, "messages")
    page.get_by_role("button", name="Share").click()
    shoot(page, "share")
    page.keyboard.press("Escape")
    go_to(page, "Spectrum")
    shoot(page, "spectrum")
    go_to(page, "Compare")
    Canvas(page).wait_for(lambda state: "disagree" in state.caption)
    shoot(page, "compare")
    go_to(page, "Attention")
    page.get_by_role("button", name="Train a GAT").click()
    expect(page.get_by_role("radio", name="Heads")).to_be_visible()
    rest_at(page, 2)
    shoot(page, "attention")


def cora(page, url):
    open_data_set(page, url, "Cora")
    shoot(page, "train")
    go_to(page, "Embeddings")
    expect(page.get_by_test_id("stPlotlyChart").first).to_be_visible()
    shoot(page, "embeddings")


def mutag(page, url):
    open_data_set(page, url, "MUTAG")
    go_to(page, "Explain")
    Canvas(page).wait_for(lambda state: state.caption.startswith("Why "))
    Canvas(page).press("End")
    expect(page.get_by_text("random rankings").first).to_be_visible()
    shoot(page, "explain")


def teaching(page, url):
    page.goto(f"{url}/generate?data=community-small")
    expect(page.get_by_text("A draft").first).to_be_visible()
    shoot(page, "generate")
    page.goto(f"{url}/lessons?lesson=depth&at=1")
    page.locator(".st-key-lesson-choice-0 button").click()
    page.get_by_role("button", name="See what happened").click()
    expect(page.locator(".lesson-text.outcome")).to_be_visible()
    shoot(page, "lessons")


def film(page, url):
    # A first round loads every page's code, which the film should not wait for.
    for name, sign in (("explain", "random rankings"), ("messages", "channels"), ("", "trained")):
        page.goto(f"{url}/{name}?data=karate&model=gcn")
        expect(page.get_by_text(sign).first).to_be_visible()
    page.wait_for_timeout(_CHARTS_DRAWN_MS)
    with recording(page, IMAGES / "tour.gif"):
        page.wait_for_timeout(800)
        Canvas(page).click_node("19")
        page.wait_for_timeout(1200)
        go_to(page, "Messages")
        canvas = Canvas(page)
        canvas.wait_for(lambda state: state.steps > 3)
        canvas.press("End", "Home", "]", "Space")
        canvas.wait_for(lambda state: state.step >= 7)
        go_to(page, "Explain")
        expect(page.get_by_text("random rankings").first).to_be_visible()
        page.wait_for_timeout(_CHARTS_DRAWN_MS)


TOURS = {karate: "light", film: "light", cora: "dark", mutag: "light", teaching: "light"}


def main(names):
    """Takes the named tours, or all."""
    expect.set_options(timeout=PATIENCE_MS)
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        Server("app.py", Path(folder), {}) as server,
    ):
        browser = playwright.chromium.launch(**launch_options())
        for tour, theme in TOURS.items():
            if not names or tour.__name__ in names:
                page = browser.new_page(viewport=LAPTOP, color_scheme=theme)
                page.set_default_timeout(PATIENCE_MS)
                tour(page, server.url)
                page.close()


if __name__ == "__main__":
    main(sys.argv[1:])
