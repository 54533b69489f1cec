"""The editor, on the harness app, whose sidebar prints the graph as Python holds it."""

from math import dist

import pytest
from playwright.sync_api import expect


def holds(page, text):
    expect(page.get_by_test_id("stSidebar")).to_contain_text(text)


def test_drawing_with_a_mouse(page, show):
    canvas = show("empty", "Edit")
    canvas.click_at(0.3, 0.3)
    canvas.click_at(0.5, 0.3)
    canvas.connect("0", "1")
    canvas.drag(canvas.node_point("1"), canvas.point(0.4, 0.6))
    canvas.drag(canvas.node_point("2"), canvas.point(0.6, 0.7), canvas.node_point("2"))
    holds(page, "nodes: 0 1 2; edges: 0-1 1-2 2-2;")
    canvas.button("Paint A").click()
    canvas.drag(canvas.node_point("0"), canvas.node_point("1"))
    canvas.button("Paint B").click()
    canvas.click_node("2")
    holds(page, "classes: A,A,B;")
    canvas.click_edge("0", "1")
    canvas.button("Delete").click()
    holds(page, "edges: 1-2 2-2;")
    canvas.button("Undo").click()
    holds(page, "edges: 0-1 1-2 2-2;")
    canvas.button("Select and move").click()
    canvas.drag(canvas.point(0.2, 0.2), canvas.point(0.6, 0.4))
    assert canvas.state().selected == ["0", "1"]
    canvas.drag_node("0", 50, 0)
    canvas.wait_for(pending=0)
    x, y = canvas.point(0.5, 0.3)
    assert dist(canvas.node_point("1"), (x + 50, y)) < 1.5
    assert dist(canvas.node_point("2"), canvas.point(0.4, 0.6)) < 1.5
    page.mouse.dblclick(*canvas.node_point("2"))
    page.keyboard.type("<i>rc</i>\n")
    holds(page, "nodes: 0 1 <i>rc</i>;")


def test_drawing_with_keys_alone(page, show):
    canvas = show("empty", "Edit")
    canvas.press("n", "Shift+N", "n", "Shift+ArrowLeft", "e")
    holds(page, "nodes: 0 1 2; edges: 0-1 2-1;")
    canvas.press("c")
    page.keyboard.type("left\n")
    holds(page, "classes: ,left,left;")
    x, y = canvas.node_point("0")
    canvas.press("/", "0", "Enter", "1", "Alt+ArrowUp", "F2", "1", "Enter")
    expect(canvas.root.get_by_role("alert")).to_have_text("There is already a node '1'.")
    assert dist(canvas.node_point("0"), (x, y - 12)) < 1
    canvas.press("x", "Delete")
    holds(page, "edges: 2-1;")
    canvas.press("Control+a", "Delete", "Control+z", "Control+z", "Control+y")
    canvas.wait_for(pending=0, nodes=3, edges=1)
    holds(page, "classes: left,left,left;")


def test_drawing_by_touch(page, show):
    canvas = show("empty", "Edit")
    session = page.context.new_cdp_session(page)

    def swipe(*moments):
        for kind, points in zip(
            ("touchStart", "touchMove", "touchEnd"), (*moments, []), strict=True
        ):
            fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    swipe(*[[canvas.point(0.3, 0.3)]] * 2)
    swipe([canvas.node_point("0")], [canvas.point(0.6, 0.3)])
    holds(page, "nodes: 0 1; edges: 0-1;")
    zoom = canvas.state().zoom
    swipe(*([canvas.point(0.5 + side * span, 0.7) for side in (-1, 1)] for span in (0.1, 0.2)))
    canvas.wait_for(zoom=pytest.approx(2 * zoom, rel=0.02), nodes=2, pending=0)


def test_quick_edits_on_a_slow_page_are_applied_once_each_across_a_remount(page, show):
    canvas = show("empty", "Edit", delay=0.3)
    canvas.press("n", *["Shift+N"] * 5, "e")
    shown = canvas.state()
    assert (shown.nodes, shown.edges) == (6, 6)
    page.get_by_role("link", name="Other").click()
    expect(canvas.button("Draw")).to_be_hidden()
    page.get_by_role("link", name="Edit").click()
    expect(canvas.button("Draw")).to_be_visible()
    canvas.wait_for(pending=0, nodes=6, edges=6)
    holds(page, "nodes: 0 1 2 3 4 5; edges: 0-1 1-2 2-3 3-4 4-5 5-5;")


def test_an_edit_that_python_refuses_is_rolled_back(show):
    canvas = show("molecule", "Edit")
    atoms = canvas.state().nodes
    canvas.press("Control+a", "Delete")
    expect(canvas.root.get_by_role("alert")).to_contain_text("needs at least one node")
    canvas.wait_for(nodes=atoms, pending=0)


def test_a_restarted_server_gets_new_edits_and_no_old_ones(page, show, server):
    canvas = show("lone", "Edit")
    canvas.press("n")
    holds(page, "nodes: only 0;")
    canvas.wait_for(pending=0)
    server.kill()
    app = page.get_by_test_id("stApp")
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    server.start()
    expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
    canvas.search("only")
    canvas.press("e")
    holds(page, "nodes: only; edges: only-only;")


def test_a_new_node_takes_no_id_of_one_that_is_not_drawn(show):
    canvas = show("numbered", "Edit")
    canvas.press("n")
    canvas.wait_for(selected=["25600"], pending=0)
    expect(canvas.root.get_by_role("alert")).to_be_hidden()
