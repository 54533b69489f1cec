"""The app's state as the query of a link. A lesson's steps are written the same way."""

from engine.workspace.setups.apply import graph_of, set_up
from engine.workspace.setups.setup import Setup

__all__ = ["Setup", "graph_of", "set_up"]
