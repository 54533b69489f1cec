"""Moves between pages by the menu, as a user does, with no reload."""

import re

from playwright.sync_api import expect

_GROUPS = {
    "Graph": "Build",
    "Train": "Build",
    "Compare": "Build",
    "Explain": "Explain",
    "Generate": "Explain",
    "Lessons": "Learn",
}


def go_to(page, title):
    page.get_by_test_id("stHeader").get_by_text(
        _GROUPS.get(title, "Look inside"), exact=True
    ).click()
    page.get_by_role("menuitem", name=title, exact=True).click()
    expect(page).to_have_title(re.compile(title))
