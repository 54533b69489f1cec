"""Training on what can reach the labelled nodes gives what training on the whole graph gives."""

from dataclasses import astuple, fields, replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from engine.graphs.encoding import Encoding
from engine.graphs.record import Part
from engine.models.declaration import ARCHITECTURES
from engine.training import feeder, narrowing, task
from engine.training.inputs import Inputs
from engine.training.members import MemberCutter
from engine.training.settings import choose_settings, refusal
from engine.training.task import TASKS
from tests.samples import CPU, quick_run, random_collection, random_graph, with_edge_details
from tests.training.graphs import with_every_part
from tests.training.waits import noting_waits


def with_few_labels(directed):
    graph = with_edge_details(random_graph(3, 300, 330, directed=directed, weighted=True))
    return replace(graph, split=np.tile([Part.TRAIN, Part.VALIDATION, *[Part.TEST] * 18], 15))


def suits(model):
    is_refused = refusal(with_few_labels(directed=True), model, TASKS["node"])
    return "dropout" in model.options.specs() and not is_refused


def without_noise(graph, model):
    names = choose_settings(graph, model, "node").options
    return {name: 0.0 for name in names if "dropout" in name} | {"optimiser": "sgd"}


@pytest.fixture
def cuts(monkeypatch):
    """The node count of each field that was cut, once small graphs are cut too."""
    sizes, of_sample = [], feeder.Feeder._of_sample

    def noted(self, sample):
        sizes.append(len(sample.nodes))
        return of_sample(self, sample)

    def start():
        monkeypatch.setattr(feeder, "_CUT_FROM_NODES", 0)
        monkeypatch.setattr(feeder.Feeder, "_of_sample", noted)
        return sizes

    return start


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((model.name, {}) for model in ARCHITECTURES if suits(model)),
        ("gcn", {"normalisation": "batch"}),
        ("gcn", {"normalisation": "layer", "residual": True, "head": "all"}),
        ("gcn", {"master_node": True}),
        ("gcn", {"consistency": 1.0}),
        ("gcn", {"inductive": True}),
    ],
)
def test_the_steps_and_the_curves_are_those_of_the_whole_graph(model, options, directed, cuts):
    graph = with_few_labels(directed)
    options = without_noise(graph, model) | options | {"epochs": 3}
    whole = quick_run(graph, model, "node", **options)
    cuts()
    cut = quick_run(graph, model, "node", **options)
    for ours, theirs in zip(cut.history, whole.history, strict=True):
        assert astuple(ours) == pytest.approx(astuple(theirs), abs=1e-5)
    for name, weights in whole.weights.items():
        np.testing.assert_allclose(cut.weights[name], weights, atol=1e-5)


@pytest.mark.parametrize("sampler", ["fan-out", "neighbourhood"])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("gcn", {"depth": 3, "residual": True, "head": "all"}),
        ("sage", {"drop_edge": 0.2}),
        ("gat", {}),
        ("cheb", {}),
        ("hgnn", {}),
    ],
)
def test_narrowing_layer_by_layer_leaves_sampled_steps_as_they_are(
    model, options, sampler, monkeypatch
):
    graph = with_few_labels(directed=False)
    sampling = {"sampler": sampler, "fan_out": 2, "batch_nodes": 8, "epochs": 3}
    options = without_noise(graph, model) | options | sampling
    wide = quick_run(graph, model, "node", **options)
    monkeypatch.setattr(narrowing, "NARROWED_FROM_NODES", 0)
    monkeypatch.setattr(task, "seed_outputs", spy := Mock(wraps=narrowing.seed_outputs))
    narrow = quick_run(graph, model, "node", **options)
    assert spy.call_count == 6
    for name, weights in wide.weights.items():
        np.testing.assert_allclose(narrow.weights[name], weights, atol=1e-5)


def test_most_of_a_graph_with_few_labels_is_left_out_with_no_wait_for_a_gpu(cuts):
    graph, sizes = with_few_labels(directed=False), cuts()
    waits = []
    for epochs in (1, 3):
        with noting_waits() as noted:
            quick_run(graph, "gcn", "node", epochs=epochs)
        waits.append([where for where in noted if "loop" not in where and "snap" not in where])
    assert len(sizes) == 4
    assert min(sizes) < graph.node_count / 2
    assert waits[0] == waits[1]


@pytest.mark.parametrize("is_plain", [False, True])
def test_a_batch_of_members_is_the_subgraph_on_their_nodes(is_plain):
    graph = random_collection(graphs=9)
    if not is_plain:
        graph = with_every_part(with_edge_details(graph))
        graph = replace(graph, weights=np.arange(graph.edge_count) + 1.0)
    inputs, rows = Inputs.encode(graph, Encoding.fit(graph), CPU), [7, 2, 5]
    batch, _ = MemberCutter(inputs).take(torch.tensor(rows))
    nodes = [np.flatnonzero(graph.members.of_node == row) for row in rows]
    expected = inputs.take(torch.tensor(np.concatenate(nodes)))
    in_order = expected.graph.take_arcs(expected.graph.arcs_in.order)
    in_order = replace(in_order, member=torch.tensor(np.repeat([0, 1, 2], list(map(len, nodes)))))
    torch.testing.assert_close(batch.features, expected.features)
    for field in fields(in_order):
        if isinstance(value := getattr(in_order, field.name), torch.Tensor):
            torch.testing.assert_close(getattr(batch.graph, field.name), value)
    torch.testing.assert_close(batch.graph.arcs_in.offsets, in_order.arcs_in.offsets)
