"""Works the Graph page's panels as a user does."""

from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas


class GraphPage:
    def __init__(self, page, url):
        self.page = page
        page.goto(url)
        self.canvas = Canvas(page)

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        expect(self.page.get_by_role("tabpanel", name=name, exact=True)).not_to_be_empty()

    def button(self, text):
        """By its visible text, which leaves out the name of its icon."""
        label = self.page.get_by_text(text, exact=True)
        return self.page.locator("button:visible").filter(has=label).last

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def upload(self, name, content, slot=0):
        """Slot 0 takes the graph, and slot 1 its node table."""
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("input[type=file]").nth(slot).set_input_files(file)

    def download(self, text):
        with self.page.expect_download() as download:
            self.button(text).click()
        return download.value.path().read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def start_from(self, source):
        self.tab("Open")
        self.button(source).click()
