"""The main job, on real input: load, train, click, play the messages, explain, refresh."""

from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas
from tests.browser.graph_page import GraphPage
from tests.browser.navigation import go_to


def train(page):
    go_to(page, "Train")
    expect(page.get_by_text("Test accuracy")).to_be_visible()
    with page.expect_download():
        page.get_by_role("button", name="Run file").click()
    return page.get_by_text("Test accuracy").text_content()


def play_messages(page, node):
    go_to(page, "Messages")
    canvas = Canvas(page)
    expect(page.locator(".hopscope-arithmetic .answer").first).to_be_visible()
    canvas.wait_for(lambda state: state.steps > 3, selected=[node])
    canvas.press("End", "Home", "Space")
    canvas.wait_for(lambda state: state.step >= 1)


def explain(page):
    go_to(page, "Explain")
    return Canvas(page).wait_for(lambda state: state.caption.startswith("Why ") and state.steps > 1)


def refresh_and_find_everything(page, explained, score):
    page.reload()
    Canvas(page).wait_for(
        caption=explained.caption, selected=explained.selected, nodes=explained.nodes
    )
    go_to(page, "Train")
    expect(page.get_by_text("Test accuracy")).to_have_text(score)


def accuracy(sentence):
    return float(sentence.split("accuracy ")[1].split("%")[0])


def test_political_books_from_two_files(address, page, shared_files):
    app = GraphPage(page, address)
    app.start_from("File")
    for slot, name in enumerate(("political-books-edges.csv", "political-books-nodes.csv")):
        app.upload(name, (shared_files / name).read_bytes(), slot)
        app.canvas.wait_for(nodes=105)
    app.sees("political_ideology")
    app.choose("Label", "political_ideology")
    app.button("Open and train").click()
    app.sees("GCN, trained")
    score = train(page)
    assert accuracy(score) > 70
    canvas = Canvas(page)
    canvas.click_node("8")
    canvas.wait_for(selected=["8"], pending=0)
    play_messages(page, "8")
    explained = explain(page)
    assert (explained.nodes, explained.selected) == (105, ["8"])
    refresh_and_find_everything(page, explained, score)


def test_cora_from_its_most_confident_error(address, page, shared_data):
    app = GraphPage(page, address)
    app.start_from("Data set")
    app.button("Cora").click()
    app.canvas.wait_for(nodes=2708)
    app.button("Open and train").click()
    app.sees("GCN, trained")
    score = train(page)
    assert accuracy(score) > 78
    page.get_by_role("tab", name="Errors").click()
    app.sees("The most confident errors")
    page.get_by_role("tabpanel", name="Errors").get_by_test_id("stDataFrame").click(
        position={"x": 30, "y": 50}, delay=100
    )
    (node,) = Canvas(page).wait_for(lambda state: state.selected).selected
    play_messages(page, node)
    refresh_and_find_everything(page, explain(page), score)


def test_mutag_molecule_by_molecule(address, page, shared_data):
    app = GraphPage(page, address)
    app.start_from("Data set")
    app.button("MUTAG").click()
    app.canvas.wait_for(lambda state: state.caption.startswith("Preview"))
    app.button("Open and train").click()
    app.canvas.wait_for(lambda state: state.caption.startswith("Predicted: "))
    score = train(page)
    canvas = Canvas(page)
    canvas.click_node("2")
    canvas.wait_for(selected=["2"], pending=0)
    play_messages(page, "2")
    refresh_and_find_everything(page, explain(page), score)


def test_training_is_live_survives_a_refresh_and_is_cancelled(address, page):
    page.goto(f"{address}/train?data=karate&model=gcn")
    score = page.get_by_text("Test accuracy").text_content()
    page.get_by_role("tab", name="Model").click()
    page.get_by_text("More options").click()
    for label, value in (("Epochs", "100000"), ("Patience", "0")):
        page.get_by_role("spinbutton", name=label).fill(value)
        page.keyboard.press("Enter")
    # The choices hold while their widgets are out of sight.
    page.get_by_role("tab", name="Scores").click()
    expect(page.get_by_text("Test accuracy")).to_be_visible()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("of at most 100000")).to_be_visible()
    first = Canvas(page).wait_for(lambda state: state.caption.startswith("Epoch ")).caption
    page.reload()
    Canvas(page).wait_for(
        lambda state: state.caption.startswith("Epoch ") and state.caption != first
    )
    expect(page.get_by_test_id("stPlotlyChart").last).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Test accuracy")).to_have_text(score)

    # A value counts that is typed just before the click, with no Enter.
    page.get_by_role("tab", name="Model").click()
    page.get_by_text("More options").click()
    page.get_by_role("spinbutton", name="Epochs").fill("12")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("of 12;")).to_be_visible()

    go_to(page, "Compare")
    Canvas(page).wait_for(lambda state: "disagree on" in state.caption)
