import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.graph_page import GraphPage

POINTS = [(0.25, 0.3), (0.25, 0.6), (0.4, 0.45), (0.6, 0.45), (0.75, 0.3), (0.75, 0.6)]
TRIANGLES_AND_BRIDGE = ["01", "12", "20", "34", "45", "53", "23"]


@pytest.fixture(scope="module")
def server(start_server):
    return start_server()


def predictions(app, button):
    return pd.read_csv(io.BytesIO(app.download(button)), dtype={"node": str}).set_index("node")


def test_a_drawing_is_trained_edited_undone_and_found_after_a_kill(server, page):
    app = GraphPage(page, server.url)
    canvas = app.canvas
    app.start_from("Blank")
    canvas.wait_for(nodes=0)
    for count, point in enumerate(POINTS, 1):
        canvas.click_at(*point)
        canvas.wait_for(nodes=count)
    for source, target in TRIANGLES_AND_BRIDGE:
        canvas.connect(source, target)
    canvas.wait_for(edges=7, pending=0)
    for name, node in (("A", "0"), ("B", "5")):
        canvas.button(f"Paint {name}").click()
        canvas.click_node(node)
        canvas.wait_for(pending=0)
    app.button("Train").click()
    app.sees("GCN, trained")
    joined = predictions(app, "Predictions")
    assert list(joined["predicted"]) == list("AAABBB")
    assert joined["true"].count() == 2

    canvas.button("Select and move").click()
    canvas.click_edge("2", "3")
    canvas.button("Delete").click()
    canvas.wait_for(edges=6, pending=0)
    app.sees("GCN, frozen weights")
    assert predictions(app, "CSV").loc["2", "p(A)"] > joined.loc["2", "p(A)"]

    canvas.button("Undo").click()
    canvas.wait_for(edges=7, pending=0)
    app.sees("GCN, trained")

    page.goto("about:blank")
    server.restart()
    app = GraphPage(page, server.url)
    app.canvas.wait_for(nodes=6, edges=7)
    pd.testing.assert_frame_equal(predictions(app, "Predictions"), joined)
    app.tab("Saved")
    app.sees("6 nodes, 7 edges")


def test_an_upload_is_previewed_and_corrected_and_a_bad_one_changes_nothing(server, page):
    app = GraphPage(page, server.url)
    app.start_from("File")
    app.upload("friends.csv", "from;to\nann;bo\nbo;cy\nann;bo\ncy;di\ndi;\n")
    app.sees("Duplicates merged: 1")
    app.sees("Left out line 6")
    people = "id,club,town\nann,red,Ely\nbo,red,Rye\ncy,blue,Ely\ndi,blue,Rye\n"
    app.upload("people.csv", people, slot=1)
    app.sees("'club' was taken as the label")
    app.choose("Label", "town")
    expect(app.canvas.root).to_contain_text("Rye")
    app.tab("About")
    app.tab("Open")
    app.sees("people.csv")
    app.button("Open and train").click()
    app.sees("GCN, trained")
    assert list(predictions(app, "Predictions")["true"]) == ["Ely", "Rye", "Ely", "Rye"]

    app.start_from("File")
    app.upload("cut.graphml", '<?xml version="1.0"?><graphml><graph><node id="a"')
    app.sees("cannot be read as GraphML")
    expect(app.button("Open and train")).to_have_count(0)
    app.tab("About")
    app.sees("GCN, trained")
    app.canvas.wait_for(nodes=4, edges=3)
    app.tab("Open")
    app.button("Remove").click()
    app.sees("You see what was understood")


def test_names_that_look_like_markup_stay_text(server, page):
    app = GraphPage(page, server.url)
    app.start_from("File")
    app.upload("**x**.csv", "source,target\n<b>x</b>,=1+1\n=1+1,**x**\n**x**,z\n")
    app.sees("**x** · 4 nodes")
    table = "id,class,<i>size</i>\n<b>x</b>,<b>x</b>,1.5\n=1+1,=1+1,2\n**x**,=1+1,3\nz,<b>x</b>,7\n"
    app.upload("nodes.csv", table, slot=1)
    app.sees("'class' was taken as the label")
    app.button("Open and train").click()
    app.sees("GCN, trained")
    app.canvas.click_node("<b>x</b>")
    app.sees("Node <b>x</b>")
    expect(page.locator(".graph-facts")).to_contain_text("<i>size</i>")
    expect(page.locator(".plain-bars dt").filter(has_text="<b>x</b>")).to_have_count(1)
    cells = predictions(app, "Predictions").reset_index().astype(str)
    assert not cells.stack().str.startswith("=").any()
    app.tab("Saved")
    app.sees("gcn on **x**")
    expect(page.get_by_test_id("stMain").locator("b, i")).to_have_count(0)
