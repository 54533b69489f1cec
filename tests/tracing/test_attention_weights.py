import numpy as np
import pytest
from scipy import special, stats

from engine.tracing.attention import attends, attention_layers, rollout
from engine.training.predictor import Predictor
from tests.samples import dense_adjacency, quick_run, random_graph

GRAPH = random_graph(weighted=True)
EVERYONE = np.arange(GRAPH.node_count)
MODELS = [
    ("gat", {}),
    ("gat", {"master_node": True}),
    ("gatv2", {"depth": 3}),
    ("transformer", {}),
    ("transformer", {"scope": "all"}),
]


def layers_of(model="gat", nodes=EVERYONE, **options):
    predictor = Predictor(quick_run(GRAPH, model, **options))
    return attention_layers(predictor, predictor.field_round(GRAPH, nodes))


@pytest.mark.parametrize(("model", "options"), MODELS)
def test_weights_are_the_softmax_of_the_scores_on_a_field_as_on_the_whole(model, options):
    local, whole = (layers_of(model, nodes, **options) for nodes in (np.array([3]), EVERYONE))
    for near, everywhere in zip(local, whole, strict=True):
        for target in np.unique(near.targets):
            arcs, same = near.into(target), everywhere.into(target)
            np.testing.assert_allclose(arcs.weights, special.softmax(arcs.scores, 0), atol=1e-6)
            np.testing.assert_allclose(arcs.weights, same.weights, atol=1e-5)
            np.testing.assert_allclose(arcs.fixed, same.fixed, atol=1e-6)


@pytest.mark.parametrize(("model", "options"), [("gat", {}), ("transformer", {"scope": "all"})])
def test_the_fixed_coefficients_are_gcns(model, options):
    arcs, looped = layers_of(model, **options)[0], dense_adjacency(GRAPH)
    looped += np.diag(np.diag(looped) == 0)
    found = np.zeros_like(looped)
    np.add.at(found, (arcs.targets, arcs.sources), arcs.fixed)
    degrees = looped.sum(axis=1)
    np.testing.assert_allclose(found, looped / np.sqrt(np.outer(degrees, degrees)), atol=1e-6)


def test_evenness_is_entropy_over_that_of_uniform_weights():
    arcs = layers_of()[0]
    heard = [arcs.into(row).weights for row in EVERYONE]
    expected = [stats.entropy(one, base=len(one)) for one in heard if len(one) > 1]
    np.testing.assert_allclose(arcs.evenness(), expected, atol=1e-5)


def test_flow_across_layers_is_the_product_of_the_attention_matrices():
    layers, product = layers_of(depth=3), np.eye(GRAPH.node_count)
    for arcs in layers:
        matrix = np.zeros_like(product)
        np.add.at(matrix, (arcs.targets, arcs.sources), arcs.weights.mean(axis=1))
        product = matrix @ product
    first = rollout(layers, 3, GRAPH.node_count)[0]
    shares = np.bincount(first.sources, first.weights[:, 0], GRAPH.node_count)
    np.testing.assert_allclose(shares, product[3], atol=1e-6)


def test_a_gcn_does_not_attend():
    assert not attends(Predictor(quick_run(GRAPH, "gcn")))
