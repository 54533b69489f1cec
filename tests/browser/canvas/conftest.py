"""One harness server and one page for all these tests: loading Streamlit costs more than most."""

from itertools import count

import pytest

from tests.browser.canvas_driver import Canvas
from tests.browser.chromium import LAPTOP
from tests.browser.server import Server
from tests.browser.watch import Watch

_BASE = "under/here"
_serials = count(1)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    folder, options = tmp_path_factory.mktemp("harness"), [f"--server.baseUrlPath={_BASE}"]
    with Server("tests/browser/harness/app.py", folder, {}, options) as started:
        yield started


@pytest.fixture(scope="session")
def visit(browser, server):
    watch = Watch([server])
    with browser.new_context(viewport=LAPTOP) as context:
        watch.attach(context)
        page = context.new_page()
        page.goto(f"{server.url}/{_BASE}/?scene=lone")
        yield page, watch


@pytest.fixture
def watch(visit, server):
    yield visit[1]
    visit[1].problems.clear()
    server.was_killed = False


@pytest.fixture
def page(visit, watch):
    yield visit[0]
    visit[0].emulate_media(color_scheme="light", reduced_motion="no-preference")


@pytest.fixture
def show(page):
    """Puts a scene on a canvas that remembers nothing of the ones before."""

    def show_scene(scene="karate", tab="View", delay=0):
        page.get_by_role("link", name=tab).click()
        page.get_by_text(f"page: {tab};").wait_for()
        serial = f"#{next(_serials)}"
        page.get_by_label("Scene").fill(f"{scene} {serial} {delay}")
        page.keyboard.press("Enter")
        page.locator(".hopscope-canvas .caption", has_text=serial).wait_for()
        return Canvas(page)

    return show_scene


@pytest.fixture
def choose(page):
    return lambda variant: page.get_by_test_id("stRadio").get_by_text(variant, exact=True).click()
