"""Measures of a generator, trained as the Generate page trains it."""

import numpy as np

from engine.errors import UserError
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure

_SOURCES = {"samples": "generated", "random": "random_baseline", "training": "training_set"}


@Measure
def mmd(bench: Bench, source: str, statistic: str) -> float:
    if source not in _SOURCES or statistic not in ("degree", "clustering"):
        raise UserError(f"Name one of {', '.join(_SOURCES)}, then degree or clustering.")
    return getattr(getattr(bench.generator.scores, _SOURCES[source]), statistic)


@Measure
def sample_nodes(bench: Bench, number: int) -> float:
    sizes = _sizes(bench)
    if not 1 <= number <= len(sizes):
        raise UserError(f"Samples are counted from 1 to {len(sizes)}.")
    return sizes[number - 1]


@Measure
def smallest_sample(bench: Bench) -> float:
    return min(_sizes(bench))


@Measure
def largest_sample(bench: Bench) -> float:
    return max(_sizes(bench))


@Measure
def largest_example(bench: Bench) -> float:
    return np.max([shape.size for shape in bench.generator.examples.train])


def _sizes(bench: Bench) -> list[int]:
    return [one.shape.size for one in bench.generator.samples]
