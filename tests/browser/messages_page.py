"""Works the Messages page, on node 16 of the karate club that a first visit trains."""

from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas


class MessagesPage:
    def __init__(self, page, address):
        self.page, self.sent = page, []
        page.on(
            "websocket",
            lambda socket: socket.on("framesent", lambda frame: self.sent.append(frame)),
        )
        page.goto(f"{address}/messages")
        self.panel = page.locator(".hopscope-arithmetic")
        expect(self.panel.locator(".answer").first).to_be_visible()
        self.canvas = Canvas(page)
        self.canvas.search("16")
        self.canvas.wait_for(selected=["16"], pending=0)
        expect(self.panel.locator(".left.names")).to_have_text("h′16")

    def rest_at(self, step):
        self.canvas.press("End", "Home")
        self.canvas.root.get_by_role("slider").fill(str(step + 1))
        self.canvas.wait_for(step=step, playing=False, settled=True)

    def show(self, view, kind):
        self.page.get_by_role("radio", name=view, exact=True).click()
        expect(self.panel).to_have_attribute("data-kind", kind)
