"""Measures of how a trained model did."""

import numpy as np

from engine.errors import UserError
from engine.graphs.table import Categories
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure, share
from engine.training.missing_links import likeliest_links
from engine.training.predictor import Predictor
from engine.training.run import Scores
from engine.training.target import Target


@share
def accuracy(bench: Bench) -> float:
    return _score(bench.run.test, "accuracy")


@share
def training_accuracy(bench: Bench) -> float:
    return _score(bench.run.train, "accuracy")


@Measure
def score(bench: Bench, metric: str) -> float:
    return _score(bench.run.test, metric)


@Measure
def baseline(bench: Bench, metric: str) -> float:
    if not bench.run.baselines:
        raise UserError("This run has no baseline.")
    return _score(bench.run.baselines[0].test, metric)


@Measure
def weights(bench: Bench) -> float:
    return sum(one.numel() for one in bench.predictor.network().parameters())


@Measure
def classes_predicted(bench: Bench) -> float:
    return len(np.unique(bench.run.predictions.argmax(axis=1)))


@share
def probability(bench: Bench, item: str, label: str) -> float:
    names, task = bench.run.objective.names, bench.run.settings.task
    if label not in names or task not in ("node", "graph"):
        raise UserError(f"Name a node or a graph, then one of its classes: {', '.join(names)}.")
    target = Target(graph=item) if task == "graph" else Target(item, graph=bench.member)
    return bench.predictor.predict(target)[names.index(label)]


@Measure
def reorder_change(bench: Bench, shuffle: int) -> float:
    if bench.run.settings.task != "graph":
        raise UserError("This measure needs a model that judges whole graphs.")
    order = np.random.default_rng(shuffle).permutation(bench.shown.node_count)
    graphs = (bench.shown, bench.shown.take_nodes(order))
    before, after = (Predictor(bench.run, graph).predict_all() for graph in graphs)
    return np.abs(after - before).max()


@share
def links_within_class(bench: Bench, count: int) -> float:
    graph, label = bench.shown, bench.shown.node_table.label_column
    if not isinstance(label, Categories) or count < 1:
        raise UserError("This measure needs nodes with classes, and at least one link.")
    ends = [(link.source, link.target) for link in likeliest_links(bench.predictor, count)]
    first, second = label.codes[np.vectorize(graph.node_row)(ends)].T
    return (first == second).mean()


def _score(scores: Scores, metric: str) -> float:
    if metric not in scores:
        raise UserError(f"This run has no {metric}. It has: {', '.join(scores) or 'no scores'}.")
    return scores[metric]
