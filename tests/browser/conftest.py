"""Real servers, and a Chromium page that fails its test on any leak or error."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.server import Server
from tests.browser.watch import PATIENCE_MS, Watch
from tests.conftest import SHARED

HERE = Path(__file__).parent

expect.set_options(timeout=PATIENCE_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if HERE in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Checked here and not at teardown, so that a problem is the test's own failure."""
    watch = item.funcargs.get("watch")
    try:
        result = yield
    except Exception as error:
        for problem in watch.problems if watch else ():
            error.add_note(problem)
        raise
    if watch and watch.problems:
        pytest.fail("\n".join(watch.problems), pytrace=False)
    return result


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        # The servers share a few cores with each other and with Chromium.
        patch.setenv("OMP_NUM_THREADS", "1")
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("Chromium is absent: install it, or run `playwright install chromium`")
        chromium = playwright.chromium.launch(**launch_options())
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def servers():
    started = []
    yield started
    for server in started:
        server.kill()


@pytest.fixture(scope="module")
def start_server(browser, servers, tmp_path_factory):
    """Starts a server with a home folder of its own. It ends with the test module."""

    def start(script="app.py", *, env=None, options=()):
        server = Server(script, tmp_path_factory.mktemp("server"), env or {}, options)
        servers.append(server)
        server.start()
        return server

    return start


@pytest.fixture(scope="session")
def _class_server(browser, tmp_path_factory):
    env = {"HOPSCOPE_DATA": SHARED / "data"}
    with Server(None, tmp_path_factory.mktemp("class"), env, ["--classroom"]) as server:
        yield server


@pytest.fixture(scope="module")
def address(_class_server, servers):
    """Of one `hopscope --classroom` for all modules. Each page that is opened is a new visitor."""
    servers.append(_class_server)
    yield _class_server.url
    servers.remove(_class_server)


@pytest.fixture
def watch(servers):
    return Watch(servers)


@pytest.fixture
def open_page(browser, watch):
    """Opens a page as a new visitor. Takes Playwright's context options, such as color_scheme."""
    contexts = []

    def open_one(**options):
        context = browser.new_context(**{"viewport": LAPTOP, **options})
        contexts.append(context)
        watch.attach(context)
        return context.new_page()

    yield open_one
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page):
    return open_page()
