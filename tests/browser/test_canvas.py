"""The viewer and the player, on the harness app."""

import re
from math import dist

import pytest
from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas


@pytest.fixture(scope="module")
def address(start_server):
    options = ["--server.baseUrlPath=under/here"]
    return start_server("tests/browser/harness/app.py", options=options).url + "/under/here/"


def show(page, address, scene="karate"):
    page.goto(f"{address}?scene={scene}")
    return Canvas(page)


def choose(page, variant):
    page.get_by_test_id("stRadio").get_by_text(variant, exact=True).click()


def runs(page):
    return int(re.search(r"runs: (\d+)", page.get_by_text("runs: ").inner_text())[1])


def colour_under(canvas, node_id):
    """The colour a little above a node's number, on the top layer."""
    return canvas.root.evaluate(
        """(root, [x, y]) => {
          const layer = root.querySelector(".layer:last-child");
          const { left, top } = layer.getBoundingClientRect();
          return [...layer.getContext("2d").getImageData(x - left, y - top - 9, 1, 1).data];
        }""",
        canvas.node_point(node_id),
    )


def test_a_click_costs_one_rerun_and_keys_select_too(page, address):
    canvas = show(page, address)
    assert (canvas.state().nodes, canvas.state().edges) == (34, 78)
    assert colour_under(canvas, "0") == [0x2B, 0x7B, 0xD0, 255]
    assert colour_under(canvas, "33") == [0xEB, 0x9A, 0x1A, 255]
    before = runs(page)
    canvas.click_node("33")
    expect(page.get_by_text(f"runs: {before + 1}; selected: 33;")).to_be_visible()
    canvas.press("/", "2", "Enter")
    expect(page.get_by_text(f"runs: {before + 2}; selected: 2;")).to_be_visible()
    start = canvas.node_point("2")
    canvas.press("ArrowRight")
    (reached,) = canvas.wait_for(lambda state: state.selected != ["2"], pending=0).selected
    assert canvas.node_point(reached)[0] > start[0]
    canvas.press("x")
    assert len(canvas.wait_for(selected=[], pending=0).selected_edges) == 1


def test_view_drag_and_selection_survive_a_restyle_and_a_change_of_page(page, address):
    canvas = show(page, address)
    fitted = canvas.state().zoom
    page.mouse.move(*canvas.node_point("2"))
    page.mouse.wheel(0, -100)
    canvas.wait_for(lambda state: state.zoom > fitted)
    (x, y), other = canvas.node_point("0"), canvas.node_point("33")
    canvas.drag_node("0", -40, 30)
    canvas.click_node("2")
    canvas.wait_for(pending=0)
    choose(page, "restyled")
    canvas.wait_for(caption="restyled")
    expect(canvas.hover_node("2")).to_contain_text("Confidence0.75")
    expect(canvas.root.locator(".legend")).to_contain_text("predicted link")
    page.get_by_role("link", name="Other").click()
    canvas.wait_for(caption="Karate club", selected=["2"])
    assert dist(canvas.node_point("0"), (x - 40, y + 30)) < 1.5
    assert dist(canvas.node_point("33"), other) < 1.5


def test_names_stay_text_and_an_inner_graph_opens(page, address):
    canvas = show(page, address, "multigraph")
    expect(canvas.hover_node("<b>x</b>").locator(".title")).to_have_text("<b>x</b>")
    page.mouse.move(*canvas.edge_point("Gauss", "Noether"))
    expect(canvas.root.locator(".tooltip")).to_contain_text("Gauss → Noetherrelationrefutes")
    page.mouse.dblclick(*canvas.node_point("Gauss"))
    expect(page.get_by_text("opened: Gauss;")).to_be_visible()


def test_it_follows_the_theme_live(page, address):
    canvas = show(page, address, "hypergraph")
    assert canvas.state().theme == "light"
    page.emulate_media(color_scheme="dark")
    canvas.wait_for(theme="dark")
    expect(canvas.hover_node("3")).to_contain_text("Hyperedges2")


def test_a_graph_too_large_to_draw_shows_a_neighbourhood_of_what_is_found(page, address):
    canvas = show(page, address, "too-large")
    assert "of 25,600 nodes" in canvas.state().caption
    canvas.search("nobody")
    expect(canvas.root.get_by_role("alert")).to_contain_text("No node has the id or name 'nobody'")
    canvas.search("n20000")
    assert canvas.wait_for(selected=["n20000"]).caption.endswith("around n20000")


def test_the_player_needs_no_rerun(page, address):
    canvas = show(page, address, "molecule")
    choose(page, "field")
    canvas.wait_for(steps=3, step=2, playing=False)
    expect(page.get_by_text("runs: 2;")).to_be_visible()
    canvas.press("Home")
    canvas.wait_for(step=0)
    canvas.button("Next step").click()
    expect(canvas.root.locator(".step-caption")).to_have_text("1 hops")
    canvas.press("]", "]")
    expect(canvas.root.get_by_label("Speed")).to_have_value("4")
    canvas.root.get_by_role("slider").fill("0.5")
    canvas.wait_for(step=0, playing=False)
    canvas.press("Space")
    canvas.wait_for(step=2, playing=False)
    assert runs(page) == 2


def test_reduced_motion_opens_at_rest_and_the_readout_gives_numbers(open_page, address):
    page = open_page(reduced_motion="reduce")
    canvas = show(page, address)
    choose(page, "messages")
    opened = canvas.wait_for(lambda state: state.step is not None)
    assert (opened.step, opened.playing) == (1, False)
    canvas.root.locator(".strip").hover(position={"x": 3, "y": 5})
    expect(canvas.root.locator(".reading").first).to_contain_text("channel 0: −2")


def test_a_focus_in_a_large_graph_is_unfolded_and_then_put_back(page, address):
    canvas = show(page, address, "large")
    fitted, start = canvas.state().zoom, canvas.node_point("n1")
    assert dist(canvas.node_point("n0"), start) < 5
    choose(page, "flow")
    canvas.wait_for(steps=1, playing=True)
    assert dist(canvas.node_point("n0"), canvas.node_point("n1")) > 60
    choose(page, "plain")
    canvas.wait_for(steps=0, settled=True, zoom=pytest.approx(fitted))
    assert dist(canvas.node_point("n1"), start) < 1


def test_other_components_can_follow_and_steer_it(page, address):
    canvas = show(page, address)
    page.evaluate(
        """() => {
          window.heard = {};
          window.send = (name, detail) => dispatchEvent(new CustomEvent(name, { detail }));
          for (const name of ["hover", "step"]) {
            addEventListener(`hopscope:${name}`, (event) => (heard[name] = event.detail));
          }
        }"""
    )
    canvas.hover_node("5")
    page.wait_for_function("heard.hover?.node === '5'")
    choose(page, "merge")
    canvas.wait_for(step=1, playing=False)
    assert dist(canvas.node_point("0"), canvas.node_point("5")) < 0.01
    page.evaluate("send('hopscope:seek', { index: 0 })")
    page.wait_for_function("heard.step.index === 0")
    assert dist(canvas.node_point("0"), canvas.node_point("5")) > 20
    page.evaluate("send('hopscope:light', { nodes: ['5', 'absent'], arcs: [['5', '0']] })")
    canvas.wait_for(lit=["5"])
