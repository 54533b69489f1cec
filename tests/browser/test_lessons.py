"""Steps through every lesson, as a student does."""

import re

from playwright.sync_api import expect

from engine.lessons.catalogue import lessons
from tests.browser.canvas_driver import Canvas
from tests.browser.navigation import go_to

BUILT_IN = [entry for entry in lessons() if entry.built_in]
_IS_READY = """(phase) => {
  const find = (selector) => document.querySelector(selector);
  return find(`.st-key-lesson-body-${phase}`)
    && find("[data-testid=stApp]").dataset.testScriptState === "notRunning"
    && !find("[data-testid=stProgress], [data-stale=true]");
}"""


def reach(page, index, phase):
    page.wait_for_function(_IS_READY, arg=f"{index}-{phase}", polling=30)
    assert page.get_by_test_id("stAlert").all_inner_texts() == [], page.url
    page.locator(".hopscope-canvas, .js-plotly-plot").first.wait_for()


def press(page, name):
    page.locator(".st-key-lesson").get_by_role("button", name=name).click()


def test_every_step_of_every_lesson(address, open_page):
    page = open_page(reduced_motion="reduce")
    page.goto(f"{address}/lessons")
    expect(page.locator(".st-key-lesson-index img")).to_have_count(len(BUILT_IN))
    page.get_by_role("button", name=BUILT_IN[0].title).click()
    way_on = page.locator(".st-key-lesson-foot button[kind=primary]")
    for entry in BUILT_IN:
        for index in range(entry.path.read_text(encoding="utf-8").count("\n## ")):
            reach(page, index, "GUESS")
            assert f"lesson={entry.name}&at={index + 1}" in page.url
            page.locator(".st-key-lesson-choice-0 button").dispatch_event("click")
            expect(way_on).to_have_text("See what happened")
            way_on.dispatch_event("click")
            reach(page, index, "SEE")
            assert page.locator(".lesson-text.outcome b").count() > 0, page.url
            assert "did not come out" not in page.locator(".st-key-lesson").inner_text()
            way_on.dispatch_event("click")
    expect(page.locator(".lesson-text.score")).to_have_count(len(BUILT_IN))


def test_the_users_work_is_left_alone_until_they_keep_exploring(address, page):
    lesson = f"{address}/lessons?lesson=messages&at=1"
    page.goto(lesson)
    press(page, "Skip the guess")
    reach(page, 0, "TRY")
    canvas = Canvas(page)
    canvas.wait_for(nodes=7)
    graph, text = (one.bounding_box() for one in (canvas.root, page.locator(".st-key-lesson")))
    assert graph["width"] > 1.5 * text["width"]
    assert max(box["y"] + box["height"] for box in (graph, text)) <= 768
    go_to(page, "Graph")
    Canvas(page).wait_for(nodes=34)

    page.goto(lesson)
    page.get_by_role("button", name="Present").click()
    press(page, "Skip the guess")
    press(page, "3 layers")
    third_layer = page.get_by_role("group", name="Layer").get_by_role("button", name="3")
    expect(third_layer).to_be_visible()
    press(page, "Keep exploring")
    expect(page).to_have_title(re.compile("Messages"))
    expect(page.locator(".st-key-lesson")).to_have_count(0)
    expect(third_layer).to_be_visible()
    Canvas(page).wait_for(nodes=7, selected=["a"])
