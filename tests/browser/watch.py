"""Collects what no page may do: contact another host, log an error, or show an exception."""

import re
from urllib.parse import urlsplit

PATIENCE_MS = 120_000
_OUTSIDE = re.compile(r"^(?!(http|ws)://127\.0\.0\.1:|blob:|data:|about:)")
_LOST_SERVER = re.compile(r"ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket|Client Error")
_REPORT_EXCEPTIONS = """
new MutationObserver(() => {
  for (const shown of document.querySelectorAll('[data-testid="stException"]:not([data-seen])')) {
    shown.dataset.seen = "";
    console.error(`Streamlit showed an exception: ${shown.textContent}`);
  }
}).observe(document, { childList: true, subtree: true });
"""


class Watch:
    def __init__(self, servers):
        self.problems = []
        self._servers = servers

    def attach(self, context):
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_REPORT_EXCEPTIONS)
        context.on("request", self._check_address)
        context.on("page", lambda page: page.on("websocket", self._check_address))
        context.on("console", self._check_message)
        context.on("weberror", lambda error: self.problems.append(f"Uncaught: {error.error.stack}"))

    def _check_address(self, request):
        if _OUTSIDE.match(request.url):
            self.problems.append(f"Outside request: {request.url}")

    def _check_message(self, message):
        if message.type != "error":
            return
        text, address = message.text, message.location["url"]
        killed = any(server.was_killed for server in self._servers)
        # On a deep link, Streamlit looks for its server under the page's path as well.
        probe = "404" in text and re.search(
            r"./_stcore/(health|host-config)$", urlsplit(address).path
        )
        if probe or (killed and _LOST_SERVER.search(text)):
            return
        self.problems.append(f"Console error: {text} ({address})")
        if text.startswith("Streamlit showed"):
            self.problems.extend(server.log.read_text()[-3000:] for server in self._servers)
