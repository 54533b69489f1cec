"""The laws that every architecture obeys. A new one joins these tests by being declared.

Node order has two stated exceptions, which these graphs do not meet: SortPool, where nodes that
differ in earlier layers tie in the last, and SAGPool, where two scores lie just at its tolerance.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.models.cases import busiest_node, every_case, every_model, predictor_of, targets_of
from tests.samples import plain_outputs, quick_run


def explained_target(graph):
    return Target(graph="g1") if graph.members else busiest_node(graph)


def skip_lookups(predictor):
    if predictor.is_lookup:
        pytest.skip("it keeps a vector for each node, and computes nothing from the graph")


@every_case
def test_fast_path_equals_plain_pass(case):
    predictor = predictor_of(case)
    expected = predictor.run.objective.interpret(plain_outputs(predictor))
    np.testing.assert_allclose(predictor.run.predictions, expected, atol=1e-5)
    np.testing.assert_allclose(predictor.predict_all(), expected, atol=1e-5)


@every_case
def test_an_item_alone_gets_what_it_gets_in_the_whole(case):
    """A node needs only its receptive field, and a graph none of the others in its batch."""
    predictor = predictor_of(case)
    targets = targets_of(predictor.graph)
    alone = [predictor.predict(target) for target in targets.values()]
    np.testing.assert_allclose(alone, predictor.run.predictions[list(targets)], atol=1e-5)


@every_case
def test_node_order_changes_nothing(case):
    predictor = predictor_of(case)
    graph, rng = predictor.graph, np.random.default_rng(0)
    order = rng.permutation(graph.node_count)
    if graph.members:
        order = order[np.argsort(graph.members.of_node[order], kind="stable")]
    shuffled = graph.take_nodes(order).take_edges(rng.permutation(graph.edge_count))
    expected = predictor.run.predictions if graph.members else predictor.run.predictions[order]
    np.testing.assert_allclose(
        Predictor(predictor.run, shuffled).predict_all(), expected, atol=1e-5
    )


@every_case
def test_a_lone_node_and_a_graph_with_no_edges_get_predictions(case):
    predictor = predictor_of(case)
    graph = predictor.graph.member("g0") if predictor.graph.members else predictor.graph
    for bare in (graph.take_nodes(np.array([3])), graph.take_edges(np.array([], dtype=int))):
        totals = Predictor(predictor.run, bare).predict_all().sum(axis=1)
        np.testing.assert_allclose(totals, 1)


@every_case
def test_an_explainers_scales_reach_the_output(case):
    predictor = predictor_of(case)
    skip_lookups(predictor)
    target = explained_target(predictor.graph)
    probe = Probe(predictor, Question(target, "integrated-gradients"))
    intact = predictor.run.objective.interpret(probe.intact.numpy())
    np.testing.assert_allclose(intact, predictor.predict(target), atol=1e-5)
    if "edges" in predictor.architecture.uses:
        edges = probe.whole_edges.clone().requires_grad_()
        (slopes,) = torch.autograd.grad(probe.quantity(probe.whole_entries, edges), edges)
        assert slopes.isfinite().all()
        assert slopes.abs().max() > 0


@every_model
def test_the_slope_for_edges_is_the_outputs_real_slope(case):
    """It would fall short if some use of an edge were cut off from the gradient."""
    predictor = predictor_of(case)
    skip_lookups(predictor)
    probe = Probe(predictor, Question(explained_target(predictor.graph), "integrated-gradients"))

    def quantity(share):
        return probe.quantity(probe.whole_entries, share * probe.whole_edges) + 0 * share

    share = torch.tensor(0.9, requires_grad=True)
    (slope,) = torch.autograd.grad(quantity(share), share)
    # A ReLU or a maximum may have a kink on one side.
    sides = [float(quantity(0.9 + step) - quantity(0.9)) / step for step in (-0.002, 0.002)]
    assert any(float(slope) == pytest.approx(side, rel=0.1, abs=2e-3) for side in sides)


@every_model
@pytest.mark.parametrize("method", ["integrated-gradients", "gnnexplainer"])
def test_explainers_give_finite_scores_that_tell_edges_apart(case, method):
    predictor = predictor_of(case)
    skip_lookups(predictor)
    question = Question(explained_target(predictor.graph), method)
    found = explain(predictor, replace(question, options=(("steps", 2),)))
    for scores in (found.edge_scores, found.node_scores, found.feature_scores):
        assert np.isfinite(scores).all()
    if "edges" in predictor.architecture.uses:
        assert np.ptp(found.edge_scores) > 0


@every_model
def test_thirty_two_layers_train(case):
    predictor = predictor_of(case)
    settings, known = predictor.run.settings, predictor.architecture.options.specs()
    if "depth" not in known or known["depth"].high < 32:
        pytest.skip("its depth is not a number of layers")
    wanted = {"depth": 32, "width": 4, "residual": True, "normalisation": "layer"}
    options = {name: value for name, value in wanted.items() if name in known}
    run = quick_run(predictor.graph, settings.model, settings.task, epochs=1, **options)
    assert np.isfinite(run.predictions).all()
