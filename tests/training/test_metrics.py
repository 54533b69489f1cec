"""Scores, losses and heuristics against closed forms and other libraries."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from torch.distributions import Normal, kl_divergence

from engine.graphs.record import Part
from engine.graphs.table import Categories
from engine.graphs.transforms.line_graph import LINE_GRAPH
from engine.models.declaration import Sizes
from engine.models.skipgram import SkipGram, WalkOptions
from engine.training import heads, metrics
from engine.training.edge_networks import line_tensors
from engine.training.inputs import Inputs
from engine.training.labels import Truth
from engine.training.links import adamic_adar
from engine.training.predictor import Predictor
from engine.training.run import Objective
from engine.training.structure import (
    modularity,
    node_properties,
    spectral_coordinates,
    symmetric_adjacency,
)
from tests.samples import CPU, dense_adjacency, quick_run, random_graph
from tests.training.graphs import blocks

BLOCKS = blocks()
NETWORKX = nx.Graph(BLOCKS.edges.T.tolist())


@pytest.mark.parametrize(
    ("objective", "outputs", "truth", "expected"),
    [
        (
            Objective("classes", ("a", "b")),
            [[1, 0], [1, 0], [1, 0], [0, 1]],
            [0, 0, 1, 1],
            {"accuracy": 3 / 4, "macro_f1": (4 / 5 + 2 / 3) / 2, "micro_f1": 3 / 4},
        ),
        (
            Objective("multi-label", ("a", "b")),
            [[1, 1], [1, -1], [-1, -1]],
            [[1.0, 0], [1, 1], [0, 0]],
            {"micro_f1": 2 / 3, "macro_f1": 1 / 2, "accuracy": 2 / 3},
        ),
        (
            Objective("regression", ("y",), mean=10, spread=2),
            [[0], [1]],
            [[13.0], [8.0]],
            {"rmse": 12.5**0.5, "mae": 3.5},
        ),
    ],
)
def test_scores_worked_by_hand(objective, outputs, truth, expected):
    outputs = torch.tensor(outputs, dtype=torch.float32)
    scores = metrics.score(objective, objective.interpret(outputs.numpy()), np.array(truth))
    assert scores == pytest.approx(expected)
    headline = metrics.headline_score(objective, outputs, torch.tensor(truth))
    assert float(headline) == pytest.approx(next(iter(scores.values())))


@given(st.sampled_from(["classes", "multi-label"]), st.integers(1, 12), st.integers(0, 99))
def test_f1_scores_equal_scikit_learns(kind, count, seed):
    rng = np.random.default_rng(seed)
    predictions, truth = rng.random((count, 4)), rng.integers(4, size=count)
    chosen = predictions.argmax(axis=1)
    if kind == "multi-label":
        truth, chosen = (rng.random((count, 4)) < 0.3).astype(float), predictions > 0.5
    scores = metrics.score(Objective(kind, tuple("abcd")), predictions, truth)
    for average in ("macro", "micro"):
        expected = f1_score(truth, chosen, average=average, zero_division=0)
        assert scores[f"{average}_f1"] == pytest.approx(expected)


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=20)] * 2)
def test_auc_counts_the_pairs_in_the_right_order(links, others):
    expected = np.mean([(np.sign(link - other) + 1) / 2 for link in links for other in others])
    assert metrics.link_scores(np.array(links), np.array(others))["auc"] == pytest.approx(expected)


def test_average_precision_worked_by_hand():
    scores = metrics.link_scores(np.array([4.0, 2.0]), np.array([3.0, 1.0]))
    assert scores["ap"] == pytest.approx((1 + 2 / 3) / 2)


def test_adamic_adar_equals_networkx():
    pairs = [(node, (7 * node + 1) % 60) for node in range(60)]
    expected = [score for *_, score in nx.adamic_adar_index(NETWORKX, pairs)]
    np.testing.assert_allclose(adamic_adar(BLOCKS, np.array(pairs).T), expected)


def test_modularity_equals_networkx_with_weights_and_loops():
    graph = random_graph(weighted=True)
    theirs = nx.from_numpy_array(dense_adjacency(graph))
    clusters = np.arange(graph.node_count) % 3
    expected = nx.community.modularity(theirs, [np.flatnonzero(clusters == k) for k in range(3)])
    assert modularity(symmetric_adjacency(graph), clusters) == pytest.approx(expected)


def test_spectral_coordinates_span_the_leading_eigenvectors():
    scale = (BLOCKS.degrees + BLOCKS.degrees.mean()) ** -0.5
    exact = np.linalg.eigh(scale[:, None] * dense_adjacency(BLOCKS) * scale)[1][:, -3:]
    found = spectral_coordinates(symmetric_adjacency(BLOCKS), 3)
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=1e-3)


def test_the_global_property_is_pagerank():
    rank = np.log([value for _, value in sorted(nx.pagerank(NETWORKX, tol=1e-10).items())])
    found = node_properties(symmetric_adjacency(BLOCKS))[:, 2]
    np.testing.assert_allclose(found, (rank - rank.mean()) / rank.std(), atol=1e-3)


def test_the_probe_is_logistic_regression():
    rng, codes = np.random.default_rng(0), np.arange(90) % 3
    points = rng.normal(size=(90, 4)) + np.eye(4)[codes]
    points /= np.linalg.norm(points.std(axis=0))
    truth = Truth(Categories("y", codes, ("a", "b", "c")), np.full(90, Part.TRAIN))
    ours = truth.objective.interpret(heads.fit_probe(points, truth)(points))
    theirs = LogisticRegression(C=1 / (2 * heads.PROBE_PENALTY)).fit(points, codes)
    np.testing.assert_allclose(ours, theirs.predict_proba(points), atol=2e-3)


def test_skip_gram_losses_equal_their_sums_over_pairs():
    model = SkipGram(WalkOptions(negatives=3), Sizes(features=5, outputs=2, per_graph=False))
    walk, noise = [0, 3, 1, 3], [2, 4]
    near = (torch.arange(4)[:, None] - torch.arange(4)).abs() == 1
    scores = (model.vectors @ model.contexts.t()).detach().numpy()
    pairs = [(walk[first], walk[second]) for first, second in near.nonzero().tolist()]
    softmax = np.mean([np.log(np.exp(scores[u]).sum()) - scores[u, v] for u, v in pairs])
    pull = np.mean([np.log1p(np.exp(-scores[u, v])) for u, v in pairs])
    push = np.log1p(np.exp(scores[walk][:, noise])).mean()
    walks = torch.tensor([walk])
    assert model.softmax_loss(walks, near).item() == pytest.approx(softmax, rel=1e-5)
    contrast = model.contrastive_loss(walks, near, torch.tensor([noise]))
    assert contrast.item() == pytest.approx(pull + 3 * push, rel=1e-5)


def encoder_and_inputs(model):
    run = quick_run(BLOCKS, model, embedding_width=4)
    return Predictor(run).network().encoder, Inputs.encode(BLOCKS, run.encoding, CPU)


def test_the_variational_penalty_is_the_kl_divergence():
    encoder, inputs = encoder_and_inputs("vgae")
    mean, log_spread = encoder.stack(inputs.features, inputs.graph).chunk(2, dim=1)
    expected = kl_divergence(Normal(mean, log_spread.exp()), Normal(0, 1)).sum() / 60**2
    torch.testing.assert_close(
        encoder.forward_with_penalty(inputs.features, inputs.graph)[1], expected
    )


def test_infomax_equals_its_dense_formula():
    encoder, inputs = encoder_and_inputs("dgi")
    looped = torch.tensor(dense_adjacency(BLOCKS) + np.eye(60), dtype=torch.float32)
    smooth = looped / (looped.sum(0) * looped.sum(0)[:, None]).sqrt()
    conv, slope = encoder.blocks[0].layer.conv, encoder.blocks[0].finish.weight
    torch.manual_seed(0)
    real, fake = (
        torch.prelu(smooth @ features @ conv.lin.weight.t() + conv.bias, slope)
        for features in (inputs.features, inputs.features[torch.randperm(60)])
    )
    judge = encoder.judge.weight @ real.mean(0).sigmoid()
    expected = -torch.cat([(real @ judge).sigmoid(), 1 - (fake @ judge).sigmoid()]).log().mean()
    torch.manual_seed(0)
    losses = encoder.own_losses(inputs.features, inputs.graph, torch.ones(60, dtype=torch.bool))
    torch.testing.assert_close(next(losses), expected)


@pytest.mark.parametrize("directed", [False, True])
def test_the_networks_line_graph_is_the_transforms(directed):
    graph = random_graph(directed=directed)
    tensors = Inputs.encode(graph, quick_run(graph, "mlp").encoding, CPU).graph
    expected = LINE_GRAPH.apply(graph).arcs[0]
    assert line_tensors(tensors).edge_index.t().tolist() == sorted(expected.T.tolist())
