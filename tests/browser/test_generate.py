"""The Generate page, from a link to a sample in the editor."""

import re

from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas

TRAINING_MS = 180_000


def test_train_cancel_watch_complete_and_edit(page, address):
    def click(role, name):
        page.get_by_role(role, name=name, exact=isinstance(name, str)).click()

    page.goto(f"{address}/generate?show.steps=5000")
    expect(page.get_by_text("After 5 steps")).to_be_visible(timeout=TRAINING_MS)
    expect(page.locator(".st-key-generate-grid-real img")).to_have_count(8)
    click("button", "Cancel")
    expect(page.get_by_role("button", name="Train again")).to_be_visible()

    page.goto(f"{address}/generate?show.steps=30")
    expect(page.get_by_text("Clustering MMD")).to_be_visible(timeout=TRAINING_MS)
    card = page.locator(".st-key-generate-grid-made button:visible").nth(2)
    size = int(re.search(r"(\d+) node", card.inner_text())[1])
    card.click()
    canvas = Canvas(page)
    canvas.wait_for(nodes=size, steps=2 * size)
    canvas.press("End")
    expect(canvas.root.locator(".step-caption")).to_contain_text(f"{size} node")

    click("radio", "Complete")
    drawn = canvas.wait_for(nodes=4, settled=True).edges
    canvas.click_at(0.8, 0.25)
    canvas.wait_for(nodes=5, pending=0)
    canvas.connect("5", "1")
    canvas.wait_for(edges=drawn + 1, pending=0)
    expect(page.get_by_text("from your 5 nodes")).to_be_visible()
    page.locator(".st-key-generate-grid-completions button:visible").first.click()
    grown = canvas.wait_for(lambda state: state.steps and state.nodes >= 5)
    assert grown.steps == 2 * (grown.nodes - 5) + 2

    click("button", re.compile("Open in the editor"))
    expect(page).to_have_title(re.compile("Graph"))
    Canvas(page).wait_for(lambda state: not state.steps, nodes=grown.nodes, edges=grown.edges)
