"""How the tests, the screenshots and the benchmarks start Chromium."""

import shutil
from typing import Any

from playwright.sync_api import ViewportSize

LAPTOP: ViewportSize = {"width": 1366, "height": 768}
_FLAGS = (
    # Blocking by Playwright's routes would also turn the browser's cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Each window would otherwise load an address bar that nobody sees.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI",
)


def launch_options(*flags: str) -> dict[str, Any]:
    """The system's Chromium if there is one, and otherwise Playwright's."""
    return {"executable_path": shutil.which("chromium"), "args": [*_FLAGS, *flags]}
