"""The viewer and the player, on the harness app."""

import re
from math import dist

import pytest
from playwright.sync_api import expect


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


def test_a_click_costs_one_rerun_and_keys_select_too(page, show):
    canvas = show()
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


def test_view_drag_and_selection_survive_a_restyle_and_a_change_of_page(page, show, choose):
    canvas = show()
    fitted = canvas.state().zoom
    page.mouse.move(*canvas.node_point("2"))
    page.mouse.wheel(0, -100)
    canvas.wait_for(lambda state: state.zoom > fitted)
    (x, y), other = canvas.node_point("0"), canvas.node_point("33")
    canvas.drag_node("0", -40, 30)
    canvas.click_node("2")
    canvas.wait_for(pending=0)
    choose("restyled")
    canvas.wait_for(caption="restyled")
    expect(canvas.hover_node("2")).to_contain_text("Confidence0.75")
    expect(canvas.root.locator(".legend")).to_contain_text("predicted link")
    page.get_by_role("link", name="Other").click()
    expect(page.get_by_text("page: Other;")).to_be_visible()
    canvas.wait_for(lambda state: state.caption.startswith("Karate club"), selected=["2"])
    assert dist(canvas.node_point("0"), (x - 40, y + 30)) < 1.5
    assert dist(canvas.node_point("33"), other) < 1.5


def test_names_stay_text_and_an_inner_graph_opens(page, show):
    canvas = show("multigraph")
    expect(canvas.hover_node("<b>x</b>").locator(".title")).to_have_text("<b>x</b>")
    page.mouse.move(*canvas.edge_point("Gauss", "Noether"))
    expect(canvas.root.locator(".tooltip")).to_contain_text("Gauss → Noetherrelationrefutes")
    page.mouse.dblclick(*canvas.node_point("Gauss"))
    expect(page.get_by_text("opened: Gauss;")).to_be_visible()


def test_it_follows_the_theme_live(page, show):
    canvas = show("hypergraph")
    assert canvas.state().theme == "light"
    page.emulate_media(color_scheme="dark")
    canvas.wait_for(theme="dark")
    expect(canvas.hover_node("3")).to_contain_text("Hyperedges2")


def test_a_graph_too_large_to_draw_shows_a_neighbourhood_that_can_grow(page, show):
    canvas = show("too-large")
    assert "150 of 25,600 nodes" in canvas.state().caption
    one, other = canvas.state().expandable[-2:]
    canvas.click_node(one)
    canvas.button("Show its neighbours").click()
    assert one not in canvas.wait_for(nodes=154, edges=153).expandable
    page.mouse.dblclick(*canvas.node_point(other))
    canvas.wait_for(nodes=158, pending=0)
    canvas.button("Centre on it").click()
    assert canvas.wait_for(nodes=150).caption.endswith(f"around {other}")
    canvas.search("nobody")
    expect(canvas.root.get_by_role("alert")).to_contain_text("No node has the id or name 'nobody'")
    canvas.search("n20000")
    assert canvas.wait_for(selected=["n20000"]).caption.endswith("around n20000")


def test_the_player_needs_no_rerun(page, show, choose):
    canvas = show("molecule")
    choose("field")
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


def test_reduced_motion_opens_at_rest_and_the_readout_gives_numbers(page, show, choose):
    page.emulate_media(reduced_motion="reduce")
    canvas = show()
    choose("messages")
    opened = canvas.wait_for(lambda state: state.step is not None)
    assert (opened.step, opened.playing) == (1, False)
    canvas.root.locator(".strip").hover(position={"x": 3, "y": 5})
    expect(canvas.root.locator(".reading").first).to_contain_text("channel 0: −2")


def test_a_focus_in_a_large_graph_is_unfolded_and_then_put_back(show, choose):
    canvas = show("large")
    fitted, start = canvas.state().zoom, canvas.node_point("n1")
    assert dist(canvas.node_point("n0"), start) < 25
    choose("flow")
    canvas.wait_for(steps=1, playing=True)
    assert dist(canvas.node_point("n0"), canvas.node_point("n1")) > 60
    choose("plain")
    canvas.wait_for(steps=0, settled=True, zoom=pytest.approx(fitted))
    assert dist(canvas.node_point("n1"), start) < 1


def test_links_and_the_presentation_mode_reach_it(page, show, choose):
    canvas = show()
    choose("field")
    canvas.wait_for(steps=3)
    page.get_by_role("button", name="Ask for step 2").click()
    canvas.wait_for(step=1, playing=False)
    style = page.add_style_tag(
        content=":root { --hopscope-type-scale: 2; --hopscope-stage-pixel: 1.25px }"
    )
    expect(canvas.root).to_have_css("height", "700px")
    expect(canvas.root.locator(".caption .main")).to_have_css("font-size", "28px")
    style.evaluate("sheet => sheet.remove()")


def test_other_components_can_follow_and_steer_it(page, show, choose):
    canvas = show()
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
    choose("merge")
    canvas.wait_for(step=1, playing=False)
    assert dist(canvas.node_point("0"), canvas.node_point("5")) < 0.01
    page.evaluate("send('hopscope:seek', { index: 0 })")
    page.wait_for_function("heard.step.index === 0")
    assert dist(canvas.node_point("0"), canvas.node_point("5")) > 20
    page.evaluate("send('hopscope:light', { nodes: ['5', 'absent'], arcs: [['5', '0']] })")
    canvas.wait_for(lit=["5"])
