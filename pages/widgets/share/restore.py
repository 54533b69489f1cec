"""Puts the pages' controls and the animation where a link or a lesson wants them."""

from engine.workspace.setups import Setup
from pages.widgets.canvas import want_step
from pages.widgets.switches import want_views


def show_views(setup: Setup) -> None:
    """Call it once, when the setup is taken up: later runs keep what the user then chooses."""
    want_views(setup.page, setup.views)
    want_step(setup.step)
