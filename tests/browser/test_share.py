"""Links, opened by somebody else, and presentation mode."""

from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas
from tests.browser.graph_page import GraphPage
from tests.browser.navigation import go_to

EDGES = "from,to\nAda,Bo\nBo,Cy\nCy,Ada\nCy,Di\nDi,Ed\nEd,Flo\nFlo,Di\n"
NODES = "id,team\nAda,red\nBo,red\nCy,red\nDi,blue\nEd,blue\nFlo,blue\n"


def arithmetic(page):
    panel = page.locator(".hopscope-arithmetic").first
    expect(panel.locator(".answer").first).to_be_visible()
    return panel.text_content()


def open_share(page):
    page.get_by_role("button", name="Share").click()


def test_a_link_shows_a_fresh_browser_the_same_numbers(address, open_page):
    lecturer, student = open_page(), open_page()
    lecturer.goto(f"{address}/messages?data=karate&model=gat&model.epochs=9&seed=7&node=19")
    canvas = Canvas(lecturer)
    canvas.wait_for(selected=["19"])
    canvas.search("8")
    canvas.wait_for(lambda state: state.steps > 3, selected=["8"], pending=0)
    canvas.press("End")
    canvas.root.get_by_role("slider").fill("3")
    step = canvas.wait_for(lambda state: 0 < state.step < 4, playing=False).step
    open_share(lecturer)
    field = lecturer.get_by_role("textbox", name="Link")
    expect(field).to_have_value(
        f"{address}/messages?data=karate&model=gat&model.epochs=9&task=node&seed=7&node=8"
        f"&step={step + 1}"
    )
    student.goto(field.input_value())
    Canvas(student).wait_for(selected=["8"], step=step, playing=False)
    assert arithmetic(student) == arithmetic(lecturer)
    expect(student).to_have_url(f"{address}/messages")

    lecturer.get_by_role("radio", name="Show the code").click()
    expect(lecturer.get_by_test_id("stCode")).to_contain_text("seed=7")

    usual = Canvas(student).surface.bounding_box()["height"]
    student.get_by_role("button", name="Present").click()
    expect(student.get_by_test_id("stHeader")).to_be_hidden()
    expect(student.get_by_role("radio", name="Matrix")).to_be_hidden()
    expect(student.locator("html")).to_have_css("font-size", "19px")
    assert Canvas(student).root.bounding_box()["height"] > usual
    student.get_by_role("button", name="Stop presenting").click()
    expect(student.get_by_role("radio", name="Matrix")).to_be_visible()


def test_a_link_to_own_data_opens_a_copy(address, open_page):
    lecturer, student = open_page(), open_page()
    app = GraphPage(lecturer, address)
    app.start_from("File")
    app.upload("friends.csv", EDGES)
    app.canvas.wait_for(nodes=6)
    app.upload("people.csv", NODES, slot=1)
    app.sees("people.csv")
    app.button("Open and train").click()
    app.canvas.wait_for(lambda state: not state.caption.startswith("Preview"), nodes=6)
    go_to(lecturer, "Messages")
    shown = arithmetic(lecturer)
    open_share(lecturer)
    lecturer.get_by_role("button", name="Make a link").click()
    link = lecturer.get_by_role("textbox", name="Link").input_value()
    assert "copy=" in link
    student.goto(link.partition("&step=")[0])
    Canvas(student).wait_for(nodes=6)
    assert arithmetic(student) == shown


def test_a_bad_link_says_why_and_leads_on(address, page):
    page.goto(f"{address}/train?data=karate&model=gcn&model.depth=9999")
    expect(page.get_by_text("depth must be a whole number from 1 to 32")).to_be_visible()
    page.get_by_role("button", name="Go on without the link").click()
    Canvas(page).wait_for(nodes=34)
