"""A large graph's run in the app: how long each step keeps a user waiting, and the memory."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.latency import VERDICTS
from tests.browser.canvas_driver import Canvas
from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.navigation import go_to
from tests.browser.server import Server

_PATIENCE_MS = 300_000


def waits_in_app(run: Path) -> tuple[dict[str, float], int]:
    """The seconds of each step, and the peak bytes of the server with its workers."""
    waits, began = {}, time.perf_counter()
    with (
        Server(None, run.parent, {}, ["open", str(run)]) as server,
        _peak_memory(psutil.Process(server.pid)) as peak,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(**launch_options())
        page = browser.new_page(viewport=LAPTOP, reduced_motion="reduce")
        page.set_default_timeout(_PATIENCE_MS)
        for step in _steps(page, server.url):
            waits[step], began = time.perf_counter() - began, time.perf_counter()
    return waits, max(peak)


def _steps(page: Page, url: str) -> Iterator[str]:
    page.goto(url)
    canvas = Canvas(page)
    page.get_by_text("GCN, trained").wait_for()
    yield "`hopscope open`, until the graph is drawn"
    canvas.search("n7")
    found = canvas.wait_for(selected=["n7"], pending=0)
    yield "Find a node"
    canvas.search(found.expandable[0])
    canvas.press("Enter")
    canvas.wait_for(lambda state: state.nodes > found.nodes, pending=0)
    yield "Select another, and draw its neighbours"
    go_to(page, "Messages")
    page.locator(".hopscope-arithmetic .answer").first.wait_for()
    yield "Open Messages"
    canvas.search("n8")
    page.locator(".left.names", has_text=re.compile("n8$")).wait_for()
    yield "Another node's arithmetic"
    go_to(page, "Explain")
    canvas.wait_for(lambda state: state.caption.startswith("Why "))
    yield "Open Explain, until the explanation"
    page.get_by_text(re.compile(VERDICTS)).first.wait_for()
    yield "Its verdict"


@contextmanager
def _peak_memory(server: psutil.Process) -> Iterator[list[int]]:
    """Proportional set sizes, in which pages that the workers share count once."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(psutil.Error):
                everyone = [server, *server.children(recursive=True)]
                sizes.append(sum(one.memory_full_info().pss for one in everyone))

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()
