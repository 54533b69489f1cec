"""Frames a second on the canvas, in Chromium."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.browser.canvas_driver import Canvas
from tests.browser.chromium import LAPTOP, launch_options
from tests.browser.server import Server
from tests.browser.watch import PATIENCE_MS

PANNING_SECONDS, MOST_PLAYING_SECONDS = 4.0, 25.0
_CORA = "data=cora&model=gcn&seed=0"

# `act` runs before every frame, and ends the count early by returning true.
# Gives the rate, and the milliseconds from then until the picture has settled.
_COUNT_FRAMES = """async (root, [seconds, act]) => {
  const before = new Function("root", "elapsed", act);
  const start = await new Promise(requestAnimationFrame);
  let [frames, elapsed] = [0, 0];
  for (; elapsed < seconds && !before(root, elapsed); frames++) {
    elapsed = ((await new Promise(requestAnimationFrame)) - start) / 1000;
  }
  const stopped = performance.now();
  while (!root.probe.state().settled) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return [frames / elapsed, performance.now() - stopped];
}"""
_CIRCLE = """
  const surface = root.querySelector(".surface");
  const { left, top, width, height } = surface.getBoundingClientRect();
  const clientX = left + width / 2 + 120 * Math.sin(4 * elapsed);
  const clientY = top + height / 2 + 120 * (1 - Math.cos(4 * elapsed));
  surface.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
"""
_HAS_ENDED = """return elapsed > 0.5 && root.querySelector("button[aria-label=Play]");"""


@dataclass(frozen=True)
class FrameRates:
    """Means, in a window of 1366×768. Chromium shows 60 frames a second at most."""

    panning_cora: float
    animating_cora: float
    """The Messages page's opening animation, from its first step to its last."""
    panning_20000_nodes: float
    """A lattice, with 39,715 edges."""
    redraw_ms: float


def frame_rates() -> FrameRates:
    """Cora is read from `HOPSCOPE_DATA`, or downloaded."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(PATIENCE_MS)
        with Server("app.py", Path(folder), {}) as server:
            canvas = _open(page, f"{server.url}/messages?{_CORA}")
            canvas.wait_for(lambda state: state.steps > 0, nodes=2708)
            animating = _play(canvas)
            canvas = _open(page, server.url)
            canvas.wait_for(nodes=2708, steps=0, settled=True)
            panning, _ = _pan(canvas, "0")
        with Server("tests/browser/harness/app.py", Path(folder), {}) as server:
            canvas = _open(page, f"{server.url}/?scene=largest")
            return FrameRates(panning, animating, *_pan(canvas, "n0"))


def _play(canvas: Canvas) -> float:
    canvas.press("Home", "Space")
    return canvas.root.evaluate(_COUNT_FRAMES, [MOST_PLAYING_SECONDS, _HAS_ENDED])[0]


def _pan(canvas: Canvas, landmark: str) -> list[float]:
    """With the middle button, which pans whatever lies under the pointer."""
    mouse, before = canvas.page.mouse, canvas.node_point(landmark)
    mouse.move(*canvas.point(0.5, 0.5))
    mouse.down(button="middle")
    figures = canvas.root.evaluate(_COUNT_FRAMES, [PANNING_SECONDS, _CIRCLE])
    mouse.up(button="middle")
    assert canvas.node_point(landmark) != before, "The view did not move."
    return figures


def _open(page: Page, address: str) -> Canvas:
    page.goto(address)
    return Canvas(page)
