"""The laws that every architecture obeys. A new one joins these tests by being declared."""

from functools import cache

import numpy as np
import pytest

from engine.models.declaration import ARCHITECTURES
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.settings import refusal
from engine.training.target import Target
from engine.training.task import TASKS
from tests.samples import plain_outputs, quick_run, random_collection, random_graph

GRAPHS = {
    "plain": ("node", random_graph(1)),
    "directed-weighted": ("node", random_graph(2, directed=True, weighted=True)),
    "collection": ("graph", random_collection()),
}
VARIANTS = [
    {},
    {"depth": 3, "residual": True, "normalisation": "batch", "head": "all", "readout": "max"},
    {"master_node": True, "normalisation": "layer", "readout": "mean"},
    {"aggregation": "max"},
    {"aggregation": "var"},
]
CASES = [
    pytest.param((model.name, kind, index), id=f"{model.name}-{kind}-{index}")
    for model in ARCHITECTURES
    for kind, (task, graph) in GRAPHS.items()
    for index, variant in enumerate(VARIANTS)
    if refusal(graph, model, TASKS[task]) is None and variant.keys() <= model.options.specs().keys()
]


@cache
def _predictor(model, kind, variant):
    task, graph = GRAPHS[kind]
    return Predictor(quick_run(graph, model, task, **VARIANTS[variant]))


@pytest.fixture(params=CASES)
def predictor(request):
    return _predictor(*request.param)


def targets_of(graph):
    if graph.members:
        return [Target(graph=graph_id) for graph_id in graph.members.ids]
    return [Target(node=node_id) for node_id in graph.node_ids]


def test_fast_path_equals_plain_pass(predictor):
    expected = predictor.run.objective.interpret(plain_outputs(predictor))
    np.testing.assert_allclose(predictor.run.predictions, expected, atol=1e-5)
    np.testing.assert_allclose(predictor.predict_all(), expected, atol=1e-5)


def test_receptive_field_gives_the_whole_graphs_output(predictor):
    local = [predictor.predict(target) for target in targets_of(predictor.graph)]
    np.testing.assert_allclose(local, predictor.run.predictions, atol=1e-5)


def test_node_order_changes_nothing(predictor):
    graph, rng = predictor.graph, np.random.default_rng(0)
    order = rng.permutation(graph.node_count)
    if graph.members:
        order = order[np.argsort(graph.members.of_node[order], kind="stable")]
    shuffled = graph.take_nodes(order).take_edges(rng.permutation(graph.edge_count))
    expected = predictor.run.predictions if graph.members else predictor.run.predictions[order]
    np.testing.assert_allclose(
        Predictor(predictor.run, shuffled).predict_all(), expected, atol=1e-5
    )


def test_traced_messages_make_up_the_aggregate(predictor):
    graph = predictor.graph
    target = Target("1", graph="g0") if graph.members else Target("n3")
    reductions = {"sum": np.sum, "mean": np.sum, "max": np.max, "var": np.var}
    layers = trace_node(predictor, target).layers
    assert layers
    for layer in layers:
        if layer.messages:
            values = np.array([message.value for message in layer.messages])
            rebuilt = reductions[layer.aggregation](values, axis=0)
            np.testing.assert_allclose(rebuilt, layer.aggregate, atol=1e-5, rtol=1e-5)
