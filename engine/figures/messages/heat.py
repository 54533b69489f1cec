"""Chooses the rows and channels of a matrix that is too large to draw whole."""

from __future__ import annotations

import numpy as np

from engine.figures.messages.subject import Subject
from engine.figures.wire import Json, numbers
from engine.graphs.arrays import Floats, Ints


def telling_channels(matrix: Floats, most: int) -> Ints:
    """Those that hold the most, in their own order."""
    return np.sort(np.argsort(-np.abs(matrix).sum(axis=0), kind="stable")[:most])


def listed(matrix: Floats) -> list[list[float | None]]:
    return [numbers(row, 7) for row in matrix]


def channel_labels(names: tuple[str, ...] | None, channels: Ints) -> list[str]:
    return [names[channel] if names else f"channel {channel}" for channel in channels.tolist()]


def parties(subject: Subject, rows: Ints) -> list[Json]:
    return [subject.party(row) for row in rows.tolist()]
