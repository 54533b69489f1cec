"""One student in a browser, who trains, steps through messages and explains, and is timed."""

from __future__ import annotations

import asyncio
import random
import re
import time
from collections.abc import Awaitable
from dataclasses import dataclass

import pyarrow
from playwright.async_api import Page, WebSocket
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.socket_visitor import ends_a_run

THINKING_SECONDS = (6, 18)
STEP, TRAINED = "Step through the messages", "Train, until the scores"
_SEED = re.compile(rb"seed (\d+)")
# The page keeps the time itself, since one Python process drives every browser.
_STOPWATCH = """
let acted = 0;
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, (event) => (acted = event.timeStamp), true);
}
const inside = (selector) =>
  [...document.querySelectorAll('[data-testid^="stBidiComponent"]')]
    .map((host) => host.shadowRoot?.querySelector(selector))
    .find(Boolean);
window.screenNow = {
  inside,
  canvas: () => inside(".hopscope-canvas")?.probe?.state(),
  says: (text) => document.querySelector('[data-testid="stMain"]')?.textContent.includes(text),
  secondsUntil: (shown) =>
    new Promise((resolve) => {
      const look = () =>
        shown() ? resolve((performance.now() - acted) / 1000) : setTimeout(look, 25);
      look();
    }),
};
"""


@dataclass(frozen=True)
class Click:
    action: str
    seconds: float
    """Until the answer is in the page."""
    server_seconds: float | None
    """From the browser's request to the end of the server's answer."""


class Student:
    def __init__(self, page: Page, seed: int) -> None:
        self.seed, self._page, self._random = seed, page, random.Random(seed)
        # Messages opens on node 30, and choosing it again would ask the server nothing.
        self.nodes = [str(node) for node in self._random.sample(range(1, 30), 3)]
        self.clicks: list[Click] = []
        self.errors: list[str] = []
        self.seeds_seen: set[int] = set()
        self.train_page = self.awaited = ""
        self.scores: list[float] = []
        """Of the latest explanation that the server sent."""
        self._asked: float | None = None
        self._answered: float | None = None
        page.on("pageerror", lambda error: self.errors.append(error.message))
        page.on("websocket", self._listen)

    async def arrive(self, url: str) -> None:
        await self._page.add_init_script(f"{{{_STOPWATCH}}}")
        await self._page.goto(url)
        await self._until('canvas()?.settled && says("GCN, trained")')

    async def work(self) -> None:
        await self._train()
        first, second, third = self.nodes
        await self._go_to("Look inside", "Messages", 'inside(".hopscope-arithmetic .answer")')
        for node in (first, second):
            arithmetic = f'/^[^0-9]+{node}$/.test(inside(".left.names")?.textContent)'
            await self._timed("Select a node in Messages", self._pick(node), arithmetic)
            await self._step()
        await self._go_to("Explain", "Explain", _explained(second))
        await self._timed("Explain another node", self._pick(third), _explained(third))
        await self._go_to("Build", "Graph", 'says("GCN, trained")')
        saved = self._page.get_by_role("tab", name="Saved").click()
        await self._timed("List saved work", saved, f'says("seed {self.seed}")')

    async def _train(self) -> None:
        page = self._page
        await self._go_to("Build", "Train", 'says("Test accuracy")')
        await page.get_by_role("tab", name="Model").click()
        await page.get_by_text("More options").click()
        await page.get_by_role("spinbutton", name="Seed", exact=True).fill(str(self.seed))
        await page.keyboard.press("Enter")
        trained = f'says("seed {self.seed}.")'
        button = page.get_by_role("button", name="Train", exact=True).click()
        await self._timed("Train, until its progress", button, f'says("Cancel") || {trained}')
        self.clicks.append(Click(TRAINED, await self._until(trained), None))
        self.train_page = await page.get_by_test_id("stMain").inner_text()

    async def _step(self) -> None:
        await self._page.locator(".hopscope-canvas .surface").press("Home")
        for step in (1, 2):
            await asyncio.sleep(1)
            await self._page.keyboard.press(".")
            self.clicks.append(Click(STEP, await self._until(f"canvas().step === {step}"), None))

    async def _go_to(self, group: str, title: str, shown: str) -> None:
        async def choose() -> None:
            await self._page.get_by_test_id("stHeader").get_by_text(group, exact=True).click()
            await self._page.get_by_role("menuitem", name=title, exact=True).click()

        await self._timed(f"Open {title}", choose(), shown)

    async def _pick(self, node: str) -> None:
        # By the search box, since the view zooms in and may leave the node out of sight.
        await self._page.get_by_role("combobox", name="Find a node").fill(node)
        await self._page.keyboard.press("Enter")

    async def _timed(self, action: str, act: Awaitable[None], shown: str) -> None:
        await asyncio.sleep(self._random.uniform(*THINKING_SECONDS))
        self._asked = self._answered = None
        await act
        seconds = await self._until(shown)
        while self._asked is None or self._answered is None:
            await asyncio.sleep(0.05)
        self.clicks.append(Click(action, seconds, self._answered - self._asked))

    async def _until(self, shown: str) -> float:
        self.awaited = shown
        return await self._page.evaluate(
            "() => { const { inside, canvas, says, secondsUntil } = screenNow; "
            f"return secondsUntil(() => {shown}); }}"
        )

    def _listen(self, socket: WebSocket) -> None:
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, _frame: bytes | str) -> None:
        self._asked = self._asked or time.monotonic()

    def _received(self, frame: bytes | str) -> None:
        assert isinstance(frame, bytes)
        self.seeds_seen.update(map(int, _SEED.findall(frame)))
        message = ForwardMsg.FromString(frame)
        element = message.delta.new_element
        if self._asked and ends_a_run(message):
            self._answered = self._answered or time.monotonic()
        elif element.alert.format == Alert.ERROR:
            self.errors.append(element.alert.body)
        elif element.HasField("dataframe"):
            table = pyarrow.ipc.open_stream(element.dataframe.arrow_data.data).read_all()
            if "Score" in table.column_names:
                self.scores = table["Score"].to_pylist()


def _explained(node: str) -> str:
    return f"/^Why .* for node {node}$/.test(canvas()?.caption)"
