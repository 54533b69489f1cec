"""Tiny trained models for each task, and a way to ask about them."""

from functools import cache

from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, with_every_part

SINGLE = with_every_part(blocks(nodes=12).take_edges(list(range(0, 18, 3)) + [1, 2, 4, 7, 8, 11]))
COLLECTION = with_every_part(random_collection(graphs=10))
CLASSICS = ("gcn", "gat", "sage", "gin")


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


def probe_of(predictor, target=None):
    return Probe(predictor, Question(target or target_of(predictor), "occlusion"))
