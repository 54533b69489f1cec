"""Lets a layer name a part of its result, so that a trace can show it."""

from torch import nn


class Term(nn.Identity):
    """Passes one row for each node through unchanged, in sight of a forward hook."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
