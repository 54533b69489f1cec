"""Sharing a progress bar, and a playback's frames, among the steps of a long method."""

from engine.explain.declaration import Report


def stage(report: Report, start: float, end: float, total: float = 1.0) -> Report:
    """The report for the work from `start` to `end`, out of `total`."""
    return lambda share: report(min(1.0, (start + share * (end - start)) / total))


def milestones(total: int, most: int) -> list[int]:
    """Up to `most` evenly spaced counts, the last of which is `total`."""
    count = min(total, most)
    return [total * (index + 1) // count for index in range(count)]
