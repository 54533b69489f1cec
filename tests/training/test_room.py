import re

import numpy as np
import pytest
import torch

from engine.errors import UserError
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.models import memory
from engine.tracing.trace import trace_node
from engine.training import room
from engine.training.footprint import PeakBytes, Shape, bytes_of_a_pass, expected_bytes
from engine.training.predictor import Predictor
from engine.training.settings import choose_settings
from engine.training.target import Target
from engine.training.task import TASKS
from engine.training.train import train
from tests.samples import CPU, quick_run, random_collection, random_graph

GRAPH = random_graph(nodes=4000, edges=24_000)


def with_free_memory(monkeypatch, megabytes):
    monkeypatch.setattr(room, "free_bytes", lambda device: megabytes * 10**6)


def test_the_meter_counts_storage_once_and_forgets_what_is_freed():
    with PeakBytes() as meter:
        first = torch.zeros(1000)
        second = first.view(10, 100) + 1
        del first, second
        torch.zeros(1500)
    assert meter.peak == 8000


@pytest.mark.parametrize("model", ["gcn", "gatv2", "graphnet"])
def test_miniatures_foretell_the_whole_graphs_memory(model):
    settings, task = choose_settings(GRAPH, model), TASKS["node"]
    experiment = task.prepare(GRAPH, settings, CPU)
    network, inputs = (
        task.build_network(GRAPH, settings, experiment.encoding, 3),
        experiment.whole.inputs,
    )
    shape = Shape.of(inputs.graph)
    expected = expected_bytes(network, inputs, shape, (shape.nodes + shape.arcs) // 4)
    assert expected == pytest.approx(bytes_of_a_pass(network, inputs), rel=0.1)


@pytest.mark.parametrize(
    ("graph", "model", "changes", "megabytes"),
    [
        (GRAPH, "gatv2", {"width": 64, "epochs": 1}, 90),
        (random_collection(), "gin", {"width": 1024, "depth": 4, "epochs": 1}, 60),
    ],
    ids=["states", "weights"],
)
def test_a_refusal_names_a_setting_that_fits(monkeypatch, graph, model, changes, megabytes):
    with_free_memory(monkeypatch, megabytes)
    with pytest.raises(UserError, match=r"would need about .* It would fit with") as refusal:
        train(graph, choose_settings(graph, model, changes=changes), "cpu")
    remedy = re.search(r"fit with (.*)\.", str(refusal.value))[1]
    changes = changes | dict(pair.split() for pair in remedy.split(" and "))
    with PeakBytes() as meter:
        train(graph, choose_settings(graph, model, changes=changes), "cpu")
    assert meter.peak < megabytes * 10**6


def test_looking_for_room_changes_no_result(monkeypatch):
    settings = choose_settings(GRAPH, "gcn", changes={"epochs": 2, "sampler": "fan-out"})
    unchecked = train(GRAPH, settings, "cpu")
    with_free_memory(monkeypatch, 100)
    np.testing.assert_array_equal(train(GRAPH, settings, "cpu").predictions, unchecked.predictions)


def test_where_nothing_fits_it_says_so(monkeypatch):
    with_free_memory(monkeypatch, 0)
    with pytest.raises(UserError, match="No smaller setting fits"):
        train(GRAPH, choose_settings(GRAPH, "gcn"), "cpu")


def test_a_field_too_large_to_follow_is_refused_but_still_predicts(monkeypatch):
    predictor, target = Predictor(quick_run(random_graph(), "gcn")), Target("n3")
    monkeypatch.setattr(memory, "DENSE_LIMIT_BYTES", 100)
    assert predictor.predict(target).sum() == pytest.approx(1)
    with pytest.raises(UserError, match="fewer layers"):
        trace_node(predictor, target)
    with pytest.raises(UserError, match="fewer layers"):
        explain(predictor, Question(target, "saliency"))
