"""Tiny trained models for each task, and a way to ask about them."""

from dataclasses import replace
from functools import cache

import numpy as np

from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.graphs.table import Numbers
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, with_every_part, with_label

SINGLE = with_every_part(blocks(nodes=12).take_edges([0, 3, 6, 9, 12, 15, 1, 2, 4, 7, 8, 11]))
COLLECTION = with_every_part(random_collection(graphs=10))
CLASSICS = ("gcn", "gat", "sage", "gin")
TINY = {
    "steps": 2,
    "budget": 8,
    "epochs": 1,
    "examples": 1,
    "samples": 8,
    "rollouts": 1,
    "edges": 2,
}


def graph_for(task):
    return COLLECTION if task == "graph" else SINGLE


@cache
def trained(model, task="node", **options):
    return Predictor(quick_run(graph_for(task), model, task, **{"epochs": 2} | options))


def target_of(predictor):
    graph, item = predictor.graph, predictor.task.item
    if item == "graph":
        return Target(graph=graph.members.ids[0])
    ends = tuple(graph.node_ids[end] for end in graph.edges[:, 0])
    return Target(link=ends) if item == "edge" else Target(ends[0])


def ask(predictor, method, target=None, seed=0, class_name=None, versus=None, **options):
    target = target or target_of(predictor)
    question = Question(target, method, seed, class_name, versus, tuple(options.items()))
    return explain(predictor, question)


def cheaply(predictor, explainer, **asked):
    options = {name: value for name, value in TINY.items() if name in explainer.options.specs()}
    return ask(predictor, explainer.name, **asked, **options)


def probe_of(predictor, target=None):
    return Probe(predictor, Question(target or target_of(predictor), "occlusion"))


def on_numbers(model, task="node", **options):
    """A regression run, whose label is far from mean 0 and spread 1."""
    graph = graph_for(task)
    count = {"node": graph.node_count, "edge": graph.edge_count, "graph": graph.graph_count}[task]
    label = Numbers("size", np.random.default_rng(0).normal(50, 10, count))
    return Predictor(quick_run(with_label(graph, task, label), model, task, **options))


def reweighted(predictor, change):
    weights = {name: change(name, values) for name, values in predictor.run.weights.items()}
    return Predictor(replace(predictor.run, weights=weights))


def without_edges(predictor, target, rows):
    """A fresh prediction on the edited graph."""
    holder = target.holder(predictor.graph)
    edited = holder.take_edges(np.setdiff1d(np.arange(holder.edge_count), rows))
    return Predictor(predictor.run, edited).predict(target)


def log_odds(probabilities, chosen):
    return np.log(probabilities[chosen] / np.delete(probabilities, chosen).sum())
