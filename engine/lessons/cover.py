"""A small picture for a lesson: one of its graphs."""

from functools import cache

from engine.figures.overview.thumbnail import thumbnail
from engine.lessons.catalogue import Entry
from engine.lessons.measures.bench import Bench
from engine.lessons.reading import read_steps

_LONGEST_EDGE = 26
_TELLING_STEP = {
    "gin": 2,
    "laplacian": 2,
    "edges": 4,
    "other-graphs": 4,
    "evaluation": 3,
    "pooling": 2,
}
"""Where the first step's graph says little, or another lesson opens with one like it."""


@cache
def cover(entry: Entry) -> str:
    """As SVG."""
    step = read_steps(entry.path)[_TELLING_STEP.get(entry.name, 1) - 1]
    return thumbnail(Bench(step.cases[0], {}).shown, _LONGEST_EDGE)
