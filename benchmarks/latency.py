"""How long the app keeps a user waiting, in Chromium."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.frames import frame_rates
from benchmarks.page import met, table
from tests.browser.canvas_driver import Canvas
from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.navigation import go_to
from tests.browser.server import Server

COLD_STARTS, CLICKS = 5, 25
_CORA = "data=cora&model=gcn"
_CORA_NODES = 2708
_REST_MS, _PATIENCE_MS = 700, 30_000
_WANTED_FRAMES = 50

# Each stage ends when its reading has changed and is true; the times count from the click.
_STOPWATCH = """(root, readings) => {
  const stages = readings.map((code) => new Function("root", `return ${code}`));
  const before = stages[0](root);
  const frame = () => new Promise(requestAnimationFrame);
  const clicked = new Promise((go) => addEventListener("keydown", go, { capture: true }));
  window.stopwatch = clicked.then(async ({ timeStamp }) => {
    const times = [];
    for (const read of stages) {
      while (!read(root) || read(root) === before) {
        if (performance.now() - timeStamp > 10000) throw new Error(`No answer after ${before}`);
        await frame();
      }
      times.push(performance.now() - timeStamp);
    }
    return times;
  });
}"""
_CAPTION = "root.probe.state().caption"
_EXPLANATION = f"{_CAPTION}.startsWith('Why ') && {_CAPTION}"
# Two edits in a row can round to the same caption.
_WHAT_IF = (
    f"{_CAPTION} + [...document.querySelectorAll('[data-testid=stMultiSelect]')]"
    ".map((one) => one.textContent)"
)
VERDICTS = "Supported|Unstable|No better than|Undecidable"
# The last node's badge may stay in the page until the run has ended.
_VERDICT = (
    "[...document.querySelectorAll('[data-testid=stElementContainer]:not([data-stale=true])')]"
    f".some((one) => /{VERDICTS}/.test(one.textContent)) && "
    "document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'"
)
_ARITHMETIC = (
    "[...document.querySelectorAll('[data-testid^=stBidiComponent]')]"
    ".map((host) => host.shadowRoot?.querySelector('.hopscope-arithmetic')?.textContent).join('')"
)


@contextmanager
def _fresh_app(browser: Browser, script: str | None = None) -> Iterator[tuple[Page, str, float]]:
    """Also gives the milliseconds until the server was ready, when it would open a browser."""
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.wait_for_timeout(_REST_MS)
        began = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder, Server(script, Path(folder), {}) as server:
            build_opener(ProxyHandler({})).open(f"{server.url}/_stcore/health").close()
            yield page, server.url, 1000 * (time.perf_counter() - began)


def _until_it_says(page: Page, text: str) -> float:
    says = "text => document.body?.textContent.includes(text) && performance.now()"
    return page.wait_for_function(says, arg=text).json_value()


def cold_start(browser: Browser) -> list[float]:
    """Milliseconds until the server is ready; and from then to menu, graph, model and Messages."""
    with _fresh_app(browser) as (page, url, ready):
        page.goto(url, wait_until="commit")
        menu = _until_it_says(page, "Look inside")
        root = page.locator(".hopscope-canvas").element_handle()
        drawn = "root => root.probe?.state()?.nodes && performance.now()"
        graph = page.wait_for_function(drawn, arg=root).json_value()
        trained = _until_it_says(page, "GCN, trained")
        go_to(page, "Messages")
        page.locator(".hopscope-arithmetic .answer").first.wait_for()
        return [ready, menu, graph, trained, page.evaluate("performance.now()")]


def one_word_app(browser: Browser) -> float:
    """The milliseconds that Streamlit itself takes to paint."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "word.py"
        script.write_text("import streamlit\nstreamlit.text('painted')\n")
        with _fresh_app(browser, str(script)) as (page, url, _):
            page.goto(url, wait_until="commit")
            return _until_it_says(page, "painted")


def clicks(page: Page, nodes: list[str], *readings: str) -> list[float]:
    """The median milliseconds of each stage, over selections of these nodes."""
    canvas, times = Canvas(page), []
    for node in nodes:
        canvas.wait_for(pending=0)
        page.wait_for_timeout(_REST_MS)
        # By the search box, since the view follows the selection and loses sight of other nodes.
        canvas.root.get_by_role("combobox", name="Find a node").fill(node)
        canvas.root.evaluate(_STOPWATCH, list(readings))
        page.keyboard.press("Enter")
        times.append(page.evaluate("window.stopwatch"))
    return [median(stage) for stage in zip(*times, strict=True)]


def on_cora(page: Page, url: str) -> list[float]:
    """A click on Messages; an explanation and its verdict; a what-if edit."""
    nodes = [str(one) for one in np.random.default_rng(0).choice(_CORA_NODES, CLICKS, False)]
    page.goto(f"{url}/messages?{_CORA}")
    page.locator(".hopscope-arithmetic .answer").first.wait_for()
    times = clicks(page, nodes, _ARITHMETIC)
    page.goto(f"{url}/explain?{_CORA}&node=0")
    page.get_by_text("random rankings").first.wait_for()
    times += clicks(page, nodes, _EXPLANATION, _VERDICT)
    page.goto(f"{url}/explain?{_CORA}&node=0&show.view=What+if")
    page.get_by_role("button", name="Start again").wait_for()
    return times + clicks(page, (["633", "1862", "2582"] * CLICKS)[:CLICKS], _WHAT_IF)


def section() -> str:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        starts = [cold_start(browser) for _ in range(COLD_STARTS)]
        floor = median(one_word_app(browser) for _ in range(COLD_STARTS))
        ready, *waits = map(median, zip(*starts, strict=True))
        with _fresh_app(browser) as (page, url, _):
            waits += on_cora(page, url)
    targets = {
        "A cold server's first paint: the menu": 2000,
        "Its graph, drawn": 2000,
        "Its trained example": 8000,
        "That example in use: Messages, opened at once": 8000,
        "Selecting to a node's arithmetic": 150,
        "Selecting to a gradient explanation": 300,
        "Selecting to its verdict": 2000,
        "A what-if edit": 200,
    }
    rows = [
        (title, f"{wait:,.0f} ms", f"{target:,} ms", met(wait <= target))
        for (title, target), wait in zip(targets.items(), waits, strict=True)
    ]
    rates = frame_rates()
    rows += [
        (title, f"{rate:.0f} frames a second", str(_WANTED_FRAMES), met(rate >= _WANTED_FRAMES))
        for title, rate in {
            "Panning Cora": rates.panning_cora,
            "Playing messages on Cora": rates.animating_cora,
            "Panning 20,000 nodes": rates.panning_20000_nodes,
        }.items()
    ]
    return "\n\n".join(
        [
            "## In the browser",
            "Headless Chromium with no GPU, at 1366×768, on the same cores as the server. The "
            f"cold rows are medians of {COLD_STARTS} starts with an empty browser cache, on the "
            "karate club. They count from when the server is ready, which is "
            f"{ready / 1000:.1f} s after the `hopscope` command; a Streamlit app of one word "
            f"paints {floor:,.0f} ms after that point. The other waits are on Cora with a default "
            f"GCN: medians of {CLICKS} random nodes, timed in the page from Enter in the search "
            "box to the frame that has the answer, with animation on. The explanation is "
            "integrated gradients. The edit switches one of node 0's three neighbours off or on. "
            "Frame rates are means, and Chromium shows 60 at most. A large graph is panned as a "
            "picture, and redrawn when it comes to rest: "
            f"{rates.redraw_ms:.0f} ms after the last move at 20,000 nodes.",
            table(("Wait", "Measured", "Target", ""), rows),
        ]
    )
