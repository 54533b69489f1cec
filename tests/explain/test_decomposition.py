"""Conservation, the tie to input × gradient, and walks by brute force."""

from itertools import product

import numpy as np
import pytest

from engine.models.sparse import to_dense
from engine.training.inputs import Inputs
from tests.explain.cases import CLASSICS, ask, log_odds, on_numbers, reweighted, trained
from tests.samples import CPU, dense_adjacency

DEEP = {"depth": 3, "residual": True, "normalisation": "batch", "head": "all"}


@pytest.mark.parametrize("model", ["gcn", "sage", "gin"])
@pytest.mark.parametrize(
    ("task", "options"), [("node", {}), ("node", DEEP), ("graph", DEEP | {"readout": "max"})]
)
def test_without_gamma_lrp_is_input_x_gradient(model, task, options):
    predictor = trained(model, task, **options)
    relevance, gradient = ask(predictor, "lrp", gamma=0), ask(predictor, "input-x-gradient")
    for part in ("edge_directions", "node_scores", "feature_scores"):
        np.testing.assert_allclose(getattr(relevance, part), getattr(gradient, part), atol=1e-4)


@pytest.mark.parametrize("model", CLASSICS)
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("node", DEEP),
        ("graph", {"normalisation": "layer", "readout": "mean"}),
        ("link", {}),
        ("edge", {}),
    ],
)
def test_relevance_is_conserved(model, task, options):
    extra = {"output_heads": 2} if model == "gat" else {}
    predictor = trained(model, task, **options, **extra)
    for method in ("lrp", "gnn-lrp"):
        found = ask(predictor, method)
        chosen = predictor.run.objective.names.index(found.class_name)
        whole = log_odds(predictor.predict(found.question.target), chosen)
        assert found.node_scores.sum() + found.checks[0].absorbed == pytest.approx(whole, abs=1e-4)
        assert any("biases absorb" in note for note in found.notes)
    excited = ask(predictor, "excitation-backprop")
    assert excited.node_scores.min() > -1e-6
    assert excited.node_scores.sum() + excited.checks[0].absorbed == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("model", CLASSICS)
def test_with_no_biases_the_features_and_the_walks_get_everything(model):
    predictor = reweighted(trained(model), lambda name, values: values * ("bias" not in name))
    found = ask(predictor, "gnn-lrp", class_name="a", versus="b", walks=200)
    first, second, _ = predictor.predict(found.question.target)
    assert found.checks[0].absorbed == pytest.approx(0, abs=1e-9)
    assert found.feature_scores.sum() == pytest.approx(np.log(first / second), abs=1e-5)
    assert sum(walk.relevance for walk in found.walks) == pytest.approx(
        np.log(first / second), abs=1e-5
    )
    assert ask(predictor, "excitation-backprop").node_scores.sum() == pytest.approx(1, abs=1e-5)


def test_a_predicted_number_is_conserved():
    found = ask(on_numbers("sage", "graph"), "lrp")
    assert found.node_scores.sum() + found.checks[0].absorbed == pytest.approx(
        found.prediction, rel=1e-5
    )


def shares(matrix, states, conv, gamma):
    """The layer's result, and T[i, a, j, b]: what unit b of node j passes to unit a of node i."""
    weight, bias = conv.lin.weight.double().numpy().T, conv.bias.double().numpy()
    parts = np.einsum("ji,ia,ab->iajb", matrix, states, weight)
    result = parts.sum(axis=(0, 1)) + bias
    parts = parts * (1 + gamma * (parts * result > 0))
    return result, parts / (parts.sum(axis=(0, 1)) + bias * (1 + gamma * (bias * result > 0)))


def test_top_walks_match_brute_force():
    predictor = trained("gcn", depth=3, width=6)
    graph, found = predictor.graph, ask(predictor, "gnn-lrp", class_name="a", versus="b", walks=15)
    looped = dense_adjacency(graph) + np.eye(graph.node_count)
    matrix = looped / np.sqrt(np.outer(looped.sum(1), looped.sum(1)))
    states = to_dense(Inputs.encode(graph, predictor.run.encoding, CPU).features).double().numpy()
    transitions = []
    for block, gamma in zip(predictor.network().blocks, (3, 1.5, 0), strict=True):
        result, transition = shares(matrix, states, block.layer.conv, gamma)
        states = result.clip(min=0)
        transitions.append(transition)
    end = graph.node_row(found.question.target.node)
    first, second, third = transitions
    expected = {
        (u, v, w, end): (first[u, :, v] @ second[v, :, w] @ third[w, :, end]).sum(0)
        @ (result[end] * [1, -1, 0])
        for u, v, w in product(range(graph.node_count), repeat=3)
    }
    strongest = sorted(expected.values(), key=abs, reverse=True)[:15]
    assert not found.partial
    assert [walk.relevance for walk in found.walks] == pytest.approx(strongest, abs=1e-6)
    assert [expected[walk.node_rows] for walk in found.walks] == pytest.approx(strongest, abs=1e-6)


def test_a_small_budget_marks_the_walks_as_partial_and_leaves_the_scores():
    full, cut = (ask(trained("gin", "graph"), "gnn-lrp", budget=budget) for budget in (0, 10))
    assert cut.partial
    assert not full.partial
    np.testing.assert_array_equal(cut.edge_scores, full.edge_scores)
