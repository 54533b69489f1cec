"""Measures of the lessons' own experiments."""

import numpy as np

from engine.graphs.statistics import component_labels
from engine.lessons.experiments import aggregators
from engine.lessons.experiments.colours import refine
from engine.lessons.experiments.convolution import convolve
from engine.lessons.experiments.order import Listing
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure


@Measure
def convolved(bench: Bench, kernel: str, pixel: str) -> float:
    return convolve(bench.shown, kernel)[bench.shown.node_row(pixel)]


@Measure
def pixels_upset(bench: Bench, kernel: str) -> float:
    in_place, shuffled = (convolve(bench.shown, kernel, shuffle) for shuffle in (False, True))
    return (~np.isclose(in_place, shuffled)).sum()


@Measure
def aggregate(bench: Bench, aggregator: str, node: str) -> float:
    return aggregators.aggregate(bench.shown, aggregator, node)


@Measure
def colours(bench: Bench) -> float:
    return len(set(refine(bench.shown)[-1]))


@Measure
def splitting_rounds(bench: Bench) -> float:
    return len(refine(bench.shown)) - 2


@Measure
def marked_colours(bench: Bench, node: str) -> float:
    row, component = bench.shown.node_row(node), component_labels(bench.shown)
    return len(set(refine(bench.shown, row)[-1][component == component[row]]))


@Measure
def entries_moved(bench: Bench, shuffle: int) -> float:
    return (Listing(bench.run, shuffle).adjacency != Listing(bench.run, 0).adjacency).sum()


@Measure
def classes_changed(bench: Bench, reader: str, shuffle: int) -> float:
    return len(Listing(bench.run, shuffle).changed(reader))


@Measure
def output_change(bench: Bench, reader: str, shuffle: int) -> float:
    before, after = (Listing(bench.run, one).by_node(reader) for one in (0, shuffle))
    return np.abs(after - before).max()


@Measure
def list_change(bench: Bench, reader: str, shuffle: int) -> float:
    before, after = (Listing(bench.run, one).by_row(reader) for one in (0, shuffle))
    return np.abs(after - before).max()


@Measure
def sum_change(bench: Bench, reader: str, shuffle: int) -> float:
    before, after = (Listing(bench.run, one).by_row(reader).sum(axis=0) for one in (0, shuffle))
    return np.abs(after - before).max()
