"""The Attention, Spectrum and Embeddings pages, on the karate club that a first visit trains."""

import pytest
from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas
from tests.browser.navigation import go_to

TRAINING_MS = 180_000


@pytest.fixture(scope="module")
def address(start_server):
    return start_server().url


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def test_one_click_trains_a_gat_whose_attention_plays_with_no_rerun(page, address):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(f"{address}/attention")
    expect(page.get_by_text("GCN has no attention")).to_be_visible(timeout=TRAINING_MS)
    page.get_by_role("button", name="Train a GAT").click()
    expect(page.get_by_role("radio", name="Heads")).to_be_visible(timeout=TRAINING_MS)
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


def test_a_lasso_selects_on_the_graph_and_holds_across_pages_with_the_layout(page, address):
    page.goto(f"{address}/embeddings")
    expect(page.locator(".nsewdrag")).to_be_visible(timeout=TRAINING_MS)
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
    expect(page.get_by_text("λ₂ = 0.1323")).to_be_visible(timeout=TRAINING_MS)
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
    canvas.click_node("16")
    expect(page.get_by_text("The signal is zero everywhere.")).to_be_visible()


def relative_place(canvas):
    """Where node 11 is beside two others, whatever the zoom."""
    origin, unit, node = (complex(*canvas.node_point(one)) for one in ("0", "33", "11"))
    return (node - origin) / (unit - origin)
