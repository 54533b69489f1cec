"""The four pages that look inside a model."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas
from tests.browser.messages_page import MessagesPage
from tests.browser.navigation import go_to


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def numbers_in(locator):
    text = locator.text_content().replace("−", "-")
    return [float(found) for found in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


def test_playing_pointing_and_unfolding_never_ask_the_server(page, address):
    messages = MessagesPage(page, address)
    canvas, panel = messages.canvas, messages.panel
    messages.rest_at(0)
    assert messages.sent
    messages.sent.clear()

    canvas.press("]", "]", "Space")
    canvas.wait_for(lambda state: state.step == state.steps - 1, playing=False)
    expect(panel.get_by_role("button", name="Answer")).to_have_attribute("aria-pressed", "true")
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


def test_the_printed_values_add_up_and_the_other_views_light_up_the_graph(page, address):
    messages = MessagesPage(page, address)
    canvas, panel = messages.canvas, messages.panel
    panel.get_by_role("button", name="Layer 2").click()
    *pairs, bias = numbers_in(panel.locator(".formula.values"))
    assert sorted(pairs[::2]) == [0.258, 0.258, 0.333]
    total = sum(weight * value for weight, value in zip(pairs[::2], pairs[1::2], strict=True))
    (result,) = numbers_in(panel.locator(".result .answer"))
    assert total + bias == pytest.approx(result, rel=0.02)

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


def test_a_lasso_selects_on_the_graph_and_holds_across_pages_with_the_layout(page, address):
    page.goto(f"{address}/embeddings")
    expect(page.locator(".nsewdrag")).to_be_visible()
    canvas = Canvas(page)
    canvas.drag_node("11", -30, -30)
    canvas.wait_for(pending=0)
    layout = relative_place(canvas)
    area = page.locator(".nsewdrag").bounding_box()
    corners = ((0.005, 0.005), (0.5, 0.005), (0.5, 0.995), (0.005, 0.995), (0.005, 0.02))
    canvas.drag(
        *((area["x"] + x * area["width"], area["y"] + y * area["height"]) for x, y in corners)
    )
    selected = canvas.wait_for(lambda state: 1 < len(state.selected) < 34).selected
    expect(page.get_by_text(f"{len(selected)} nodes are selected.")).to_be_visible()
    choose(page, "3-D")
    expect(page.locator(".gl-container")).to_be_attached()

    go_to(page, "Spectrum")
    canvas.wait_for(caption="Eigenvector 2", selected=selected)
    assert relative_place(canvas) == pytest.approx(layout, abs=0.01)


def test_a_click_on_an_eigenvalue_paints_its_vector_and_clicks_paint_a_signal(page, address):
    page.goto(f"{address}/spectrum")
    expect(page.get_by_text("λ₂ = 0.1323")).to_be_visible()
    canvas = Canvas(page)
    point = page.locator(".scatterlayer .point").nth(33)
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)
    canvas.wait_for(caption="Eigenvector 34")

    choose(page, "Fourier")
    page.get_by_role("combobox", name="Signal").click()
    page.get_by_role("option", name="Paint your own").click()
    expect(page.get_by_text("The signal is zero everywhere.")).to_be_visible()
    canvas.click_node("16")
    expect(page.get_by_text("frequencies hold")).to_be_visible()
    canvas.wait_for(pending=0, selected=[])
    expect(canvas.root.locator(".tooltip")).to_contain_text(re.compile(r"Original\s*1"))
    page.wait_for_timeout(400)  # Sooner, it would be a double click.
    canvas.click_node("16")
    expect(page.get_by_text("The signal is zero everywhere.")).to_be_visible()


def test_one_click_trains_a_gat_whose_attention_plays_with_no_rerun(page, address):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{address}/attention")
    expect(page.get_by_text("GCN has no attention")).to_be_visible()
    page.get_by_role("button", name="Train a GAT").click()
    expect(page.get_by_role("radio", name="Heads")).to_be_visible()
    canvas = Canvas(page)
    caption = canvas.root.locator(".step-caption")
    for view, last in (("Node", "Flow"), ("Training", "the weights that were kept")):
        choose(page, view)
        canvas.wait_for(lambda state, view=view: (state.steps == 3) == (view == "Node"), pending=0)
        canvas.press("Home")
        canvas.wait_for(step=0, playing=False)
        sent.clear()
        canvas.press("]", "]", "Space")
        expect(caption).to_contain_text(last)
        assert not sent


def relative_place(canvas):
    """Where node 11 is beside two others, whatever the zoom."""
    origin, unit, node = (complex(*canvas.node_point(one)) for one in ("0", "33", "11"))
    return (node - origin) / (unit - origin)
