import os
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from torch_geometric import nn as gnn

from engine.errors import UserError
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.models.own.script import call_script
from engine.tracing.attention import attention_layers
from engine.tracing.states import layer_states
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.target import Target
from engine.workspace import archive
from engine.workspace.adoption import adopt
from engine.workspace.inquiry import Inquiry
from engine.workspace.workers import Workers

SCRIPT = Path(__file__).with_name("own_models.py")


@pytest.fixture(autouse=True)
def no_model_is_left_open():
    with mock.patch.dict(os.environ):
        yield


def opened(function):
    model, data = call_script(SCRIPT, function)
    return model, data, Predictor(adopt(model, data, "mine"))


def test_a_cached_weighted_gcn_is_local_and_responds_to_a_deletion():
    model, data, predictor = opened("gcn")
    assert (model.first.cached, model.training, predictor.reach) == (True, True, 3)
    assert predictor.run.baselines[0].name == "features only"
    graph = predictor.graph
    edited = graph.take_edges(np.setdiff1d(np.arange(graph.edge_count), graph.edge_rows("0", "4")))
    kept = ~(data.edge_index.sort(dim=0).values == torch.tensor([[0], [4]])).all(dim=0)
    fresh = type(model)().eval()
    fresh.load_state_dict(model.state_dict())
    expected = fresh(data.x, data.edge_index[:, kept], data.edge_weight[kept]).softmax(dim=1)
    local = Predictor(predictor.run, edited).predict(Target("4"))
    np.testing.assert_allclose(local, expected[4].detach(), atol=1e-5)


def test_attention_equals_pygs_own_on_a_graph_with_a_self_loop():
    model, data, predictor = opened("gat")
    _, (arcs, weights) = model.first(data.x, data.edge_index, return_attention_weights=True)
    expected = {
        str(int(arcs[0, arc])): weights[arc].tolist() for arc in (arcs[1] == 4).nonzero().flatten()
    }
    messages = trace_node(predictor, Target("4")).layers[0].messages
    assert {
        one.source: pytest.approx(one.coefficients.tolist(), abs=1e-5) for one in messages
    } == expected
    layers = attention_layers(predictor, predictor.field_round(predictor.graph, np.array([4])))
    assert [layer.heads for layer in layers] == [2, 1]
    np.testing.assert_allclose(layers[1].weights.sum(axis=0), 1, atol=1e-5)
    states = layer_states(predictor, np.arange(34))[1].values
    np.testing.assert_allclose(states, model.first(data.x, data.edge_index).detach(), atol=1e-5)


def test_a_model_that_looks_at_all_nodes_is_not_cut_to_a_neighbourhood():
    model, data, predictor = opened("centred")
    assert predictor.reach is None
    np.testing.assert_allclose(
        predictor.predict(Target("7")), model(data.x, data.edge_index)[7].detach(), atol=1e-5
    )


def test_one_logit_for_a_graph_is_two_classes():
    model, graphs, predictor = opened("gin")
    logit = model(graphs[3].x, graphs[3].edge_index, None)
    assert predictor.predict(Target(graph="3"))[1] == pytest.approx(
        logit.sigmoid().item(), abs=1e-5
    )
    assert predictor.run.test == {}


@pytest.mark.parametrize("function", ["gcn", "gat", "centred", "gin"])
def test_integrated_gradients_are_complete(function):
    predictor = opened(function)[2]
    target = Target(graph="3") if function == "gin" else Target("4")
    explanation = explain(predictor, Question(target, "integrated-gradients"))
    assert np.abs(explanation.edge_scores).max() > 0
    for check in explanation.checks:
        assert check.total == pytest.approx(check.change, abs=0.02)


def test_a_worker_explains_the_model_as_this_process_does():
    predictor = opened("centred")[2]
    question = Question(Target("4"), "occlusion")
    with closing(Workers(1)) as workers:
        remote = Inquiry(workers, predictor.run, predictor.graph).explain(question).result()
    np.testing.assert_allclose(
        remote.edge_scores, explain(predictor, question).edge_scores, atol=1e-6
    )


def test_a_saved_run_never_brings_its_script_along():
    saved = archive.to_bytes(opened("gat")[2].run)
    del os.environ["HOPSCOPE_OPEN_MODEL"]
    with pytest.raises(UserError, match="hopscope open script"):
        Predictor(archive.load(saved))


def test_what_cannot_work_says_why():
    model, data = call_script(SCRIPT, "gat")
    with pytest.raises(UserError, match="no function 'load'"):
        call_script(SCRIPT, "load")
    with pytest.raises(UserError, match="needs 'edge_index'"):
        adopt(gnn.GCN2Conv(34, 0.1), data, "mine")
    with pytest.raises(UserError, match="2 outputs do not fit"):
        adopt(gnn.GCN(34, 4, 2, 2), data, "mine")
    del data.y
    with pytest.raises(UserError, match="no 'y'"):
        adopt(model, data, "mine")
