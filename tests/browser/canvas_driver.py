"""Works the graph canvas as a user does. It only reads from the page, through the probe."""

import time
from types import SimpleNamespace

from tests.browser.watch import PATIENCE_MS


class Canvas:
    def __init__(self, page, index=0):
        self.page = page
        self.root = page.locator(".hopscope-canvas").nth(index)
        self.surface = self.root.locator(".surface")
        self.wait_for(settled=True)

    def state(self):
        """nodes, edges, selected, selected_edges, step (from 0), steps, playing, pending,
        settled, lit, expandable, zoom, theme and caption. `pending` counts actions not yet
        acknowledged."""
        return SimpleNamespace(**(self.root.evaluate("root => root.probe.state()") or {}))

    def wait_for(self, condition=lambda state: True, **expected):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            state = self.state()
            if vars(state) and vars(state) | expected == vars(state) and condition(state):
                return state
            assert time.monotonic() < deadline, f"Waited for {expected}; the canvas has {state}"
            self.page.wait_for_timeout(50)

    def node_point(self, node_id):
        return self._point("(root, id) => root.probe.nodePoint(id)", node_id)

    def edge_point(self, one, other):
        return self._point("(root, ids) => root.probe.edgePoint(...ids)", [one, other])

    def point(self, across, down):
        """A point of the page, from shares of the canvas's width and height."""
        area = self.surface.bounding_box()
        return area["x"] + across * area["width"], area["y"] + down * area["height"]

    def click_node(self, node_id):
        self.page.mouse.click(*self.node_point(node_id))

    def click_edge(self, one, other):
        self.page.mouse.click(*self.edge_point(one, other))

    def click_at(self, across, down):
        self.page.mouse.click(*self.point(across, down))

    def hover_node(self, node_id):
        """Returns the tooltip."""
        self.page.mouse.move(*self.node_point(node_id))
        return self.root.locator(".tooltip")

    def drag(self, start, *points):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for point in points:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def drag_node(self, node_id, right, down):
        x, y = self.node_point(node_id)
        self.drag((x, y), (x + right, y + down))

    def connect(self, source, target):
        """In the editor's draw mode."""
        self.drag(self.node_point(source), self.node_point(target))

    def search(self, text):
        self.root.get_by_role("combobox", name="Find a node").fill(text)
        self.page.keyboard.press("Enter")

    def press(self, *keys):
        self.surface.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def download(self, item, folder):
        """Chooses from the download menu, and returns the saved file."""
        self.button("Download").click()
        with self.page.expect_download() as started:
            self.root.get_by_role("menuitem", name=item).click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def _point(self, script, argument):
        self.wait_for(settled=True)
        self.surface.scroll_into_view_if_needed()
        point = self.root.evaluate(script, argument)
        assert point, f"{argument} is not drawn"
        return tuple(point)
