"""The Messages page, on the karate club that a first visit trains."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas

COLD_START_MS = 180_000
"""The first visit waits for torch in the server and in a worker, and then for training."""


@pytest.fixture(scope="module")
def address(start_server):
    return start_server().url


class Messages:
    def __init__(self, page, address):
        self.page, self.sent = page, []
        page.on(
            "websocket",
            lambda socket: socket.on("framesent", lambda frame: self.sent.append(frame)),
        )
        page.goto(f"{address}/messages")
        self.panel = page.locator(".hopscope-arithmetic")
        expect(self.panel.locator(".answer").first).to_be_visible(timeout=COLD_START_MS)
        self.canvas = Canvas(page)
        self.canvas.search("16")
        self.canvas.wait_for(selected=["16"], pending=0)
        expect(self.panel.locator(".left.names")).to_have_text("h′16")

    def rest_at(self, step):
        self.canvas.press("End", "Home")
        self.canvas.root.get_by_role("slider").fill(str(step + 1))
        self.canvas.wait_for(step=step, playing=False, settled=True)

    def show(self, view, kind):
        self.page.get_by_role("radio", name=view, exact=True).click()
        expect(self.panel).to_have_attribute("data-kind", kind)


def numbers_in(locator):
    text = locator.text_content().replace("−", "-")
    return [float(found) for found in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


def test_playing_pointing_and_unfolding_never_ask_the_server(page, address):
    messages = Messages(page, address)
    canvas, panel = messages.canvas, messages.panel
    messages.rest_at(0)
    assert messages.sent
    messages.sent.clear()

    canvas.press("]", "]", "Space")
    canvas.wait_for(lambda state: state.step == state.steps - 1, playing=False)
    expect(panel.get_by_role("button", name="Layer 2")).to_have_attribute("aria-pressed", "true")
    panel.get_by_role("button", name="Layer 1").click()
    expect(canvas.root.locator(".step-caption")).to_have_text("Layer 1 · Gather: 3 messages for 16")

    sixth = panel.locator(".formula.names .message", has_text="16,6")
    sixth.locator(".symbol").first.hover()
    canvas.wait_for(lit=["6"])
    panel.locator(".operator").hover()
    canvas.wait_for(lambda state: sorted(state.lit) == ["16", "5", "6"])
    canvas.hover_node("5")
    canvas.wait_for(lit=[])
    expect(panel.locator(".formula.names .message.lit")).to_contain_text("16,5")
    expect(panel.locator(".entry.lit .name")).to_have_text("5")

    panel.get_by_role("button", name="Symbols").click()
    expect(panel.locator(".formula.values")).to_have_count(0)
    panel.get_by_role("button", name="Result").click()
    panel.get_by_role("button", name="Next channel").click()
    panel.locator(".formula.values .message", has_text="0.333").locator(".number").last.click()
    expect(panel.locator(".one-number")).to_contain_text("Wh16")
    assert messages.sent == []


def test_the_printed_values_add_up_to_the_printed_result(page, address):
    messages = Messages(page, address)
    messages.panel.get_by_role("button", name="Layer 2").click()
    *pairs, bias = numbers_in(messages.panel.locator(".formula.values"))
    assert sorted(pairs[::2]) == [0.258, 0.258, 0.333]
    total = sum(weight * value for weight, value in zip(pairs[::2], pairs[1::2], strict=True))
    (result,) = numbers_in(messages.panel.locator(".result .answer"))
    assert total + bias == pytest.approx(result, rel=0.02)


def test_the_matrices_the_walks_and_the_tree_light_up_the_graph(page, address):
    messages = Messages(page, address)
    canvas, panel = messages.canvas, messages.panel
    messages.show("Matrix", "matrix")
    panel.locator("figure", has_text="coefficients").locator(".cell").nth(1).hover()
    canvas.wait_for(lit=["16", "5"])
    messages.show("Walks", "walks")
    panel.get_by_role("button", name="A²").click()
    panel.locator(".cell").first.hover()
    expect(panel.locator(".walk")).to_have_text(["16 → 5 → 16", "16 → 6 → 16"])
    messages.show("Tree", "tree")
    panel.locator(".chip", has_text=re.compile("^6$")).first.hover()
    canvas.wait_for(lit=["6"])
    messages.show("Sampling", "table")
    messages.show("Model", "model")
    page.reload()
    expect(panel).to_have_attribute("data-kind", "model")
    Canvas(page).wait_for(selected=["16"])
