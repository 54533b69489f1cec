"""Measures of a generator, trained as the Generate page trains it."""

from functools import lru_cache

import numpy as np

from engine.errors import UserError
from engine.generate.result import Recipe, TrainedGenerator
from engine.generate.train import train_generator
from engine.graphs.record import Graph
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure
from engine.workspace.setups.query import whole_number

_SOURCES = {"samples": "generated", "random": "random_baseline", "training": "training_set"}
_LARGEST = 5000


@Measure
def mmd(bench: Bench, source: str, statistic: str) -> float:
    if source not in _SOURCES or statistic not in ("degree", "clustering"):
        raise UserError(f"Name one of {', '.join(_SOURCES)}, then degree or clustering.")
    return getattr(getattr(_generator(bench).scores, _SOURCES[source]), statistic)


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
    return np.max([shape.size for shape in _generator(bench).examples.train])


def _sizes(bench: Bench) -> list[int]:
    return [one.shape.size for one in _generator(bench).samples]


def _generator(bench: Bench) -> TrainedGenerator:
    views = bench.case.setup.views
    if not {"model", "steps"} <= views.keys():
        raise UserError("This measure needs show.model= and show.steps= in the link.")
    seed, steps = (whole_number(one, views.get(one, "0"), _LARGEST) for one in ("seed", "steps"))
    return _trained(bench.case.graph, views["model"], seed, steps)


@lru_cache(4)
def _trained(collection: Graph, model: str, seed: int, steps: int) -> TrainedGenerator:
    return train_generator(collection, Recipe.of(model, seed, {"steps": steps}), "cpu")
