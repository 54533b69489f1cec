"""ChebNet, the eigenbasis filter and the Lanczos networks, against dense formulas."""

import networkx as nx
import numpy as np
import pytest
import torch

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.spectral.lanczos import structural_start
from engine.training.predictor import Predictor
from tests.models.dense import with_missing_loops
from tests.models.one_layer import GRAPHS, normalised, one_layer, under_scale
from tests.samples import dense_adjacency, labelled_table, quick_run

each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
each_model = pytest.mark.parametrize("model", ["cheb", "spectral", "lanczos", "ada-lanczos"])


def labelled(node_count, pairs):
    table = labelled_table(np.random.default_rng(0), np.arange(node_count) % 3)
    return Graph.build("made", [str(row) for row in range(node_count)], pairs, node_table=table)


def symmetric(graph, weighted=True):
    adjacency = dense_adjacency(graph, weighted)
    return adjacency + adjacency.T - np.diag(np.diag(adjacency)) if graph.directed else adjacency


def component_rows(adjacency):
    return [sorted(part) for part in nx.connected_components(nx.from_numpy_array(adjacency))]


@each_graph
@pytest.mark.parametrize("degree", [1, 2, 5])
def test_cheb(graph, degree):
    features, weights, outputs = one_layer(graph, "cheb", degree=degree)
    scaled = -normalised(dense_adjacency(graph))
    polynomials = [np.eye(graph.node_count), scaled]
    while len(polynomials) <= degree:
        polynomials.append(2 * scaled @ polynomials[-1] - polynomials[-2])
    expected = np.einsum("kij,jf,fko->io", polynomials, features, weights["weight"])
    np.testing.assert_allclose(outputs, expected + weights["bias"], atol=2e-5)


def eigenbasis_filter(features, weights, adjacency, count, scale=1.0):
    laplacian = np.diag(adjacency.any(axis=1)) - scale * normalised(adjacency)
    signals = features @ weights["linear.weight"].T
    expected = weights["flat_gain"] * signals + weights["bias"]
    for rows in component_rows(adjacency):
        values, vectors = np.linalg.eigh(laplacian[np.ix_(rows, rows)])
        values, vectors = values[:count], vectors[:, :count]
        centres = np.linspace(0.1, 2.01**0.5, 8)
        bumps = np.exp(-(((np.sqrt(values + 0.01)[:, None] - centres) / np.diff(centres)[0]) ** 2))
        gains = bumps / bumps.sum(axis=1, keepdims=True) @ weights["band_gains"]
        expected[rows] += vectors @ (gains * (vectors.T @ signals[rows]))
    return expected


@each_graph
@pytest.mark.parametrize("count", [5, 64])
def test_spectral(graph, count):
    features, weights, outputs = one_layer(graph, "spectral", eigenvectors=count)
    expected = eigenbasis_filter(features, weights, symmetric(graph), count)
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


def test_spectral_filters_the_scaled_laplacian_for_an_explainer():
    graph = GRAPHS["plain"]
    features, weights, _ = one_layer(graph, "spectral")
    outputs = under_scale(quick_run(graph, "spectral", depth=1))
    expected = eigenbasis_filter(features, weights, symmetric(graph), 64, scale=0.5)
    np.testing.assert_allclose(outputs(torch.full((graph.edge_count,), 0.5)), expected, atol=1e-5)


def test_spectral_ignores_node_order_when_the_cut_falls_in_a_repeated_eigenvalue():
    ring = labelled(12, nx.cycle_graph(12).edges)
    run = quick_run(ring, "spectral", eigenvectors=4)
    order = np.random.default_rng(1).permutation(12)
    shuffled = Predictor(run, ring.take_nodes(order)).predict_all()
    np.testing.assert_allclose(shuffled, run.predictions[order], atol=1e-5)


def test_eigenvectors_of_a_huge_graph_are_refused():
    with pytest.raises(UserError, match="up to 50,000 nodes"):
        quick_run(labelled(50_001, [(0, 1)]), "spectral")


def krylov_basis(matrix, start, steps):
    """By a QR factorisation of the powers, with no three-term recurrence."""
    powers = np.column_stack([np.linalg.matrix_power(matrix, k) @ start for k in range(steps)])
    basis, triangle = np.linalg.qr(powers)
    return (basis * np.sign(np.diag(triangle)))[:, : np.linalg.matrix_rank(powers, tol=1e-9)]


def learned(powers, weights):
    hidden = np.tanh(powers @ weights["long_filter.mlp.0.weight"].T)
    return powers + hidden @ weights["long_filter.mlp.2.weight"].T


def ritz_filters(small, weights):
    values, vectors = np.linalg.eigh(small)
    gains = learned(values[:, None] ** [4, 8], weights)
    return np.einsum("ik,kt,jk->ijt", vectors, gains, vectors)


def entrywise_filters(small, weights):
    return learned(np.dstack([np.linalg.matrix_power(small, t) for t in (4, 8)]), weights)


def learned_kernel(graph, features, weights):
    hidden = features @ weights["kernel.first.weight"].T + weights["kernel.first.bias"]
    places = np.tanh(hidden / features.shape[1] ** 0.5) @ weights["kernel.second.weight"].T
    squares = np.square(places[:, None] - places).sum(axis=-1)
    return np.exp(1 - squares / np.average(squares, weights=dense_adjacency(graph, weighted=False)))


@each_graph
@pytest.mark.parametrize(
    ("model", "filters"), [("lanczos", ritz_filters), ("ada-lanczos", entrywise_filters)]
)
def test_lanczos(graph, model, filters):
    options = {"short_scales": 2, "long_scales": 2, "scale_spacing": 4, "lanczos_steps": 5}
    features, weights, outputs = one_layer(graph, model, **options)
    kernel = learned_kernel(graph, features, weights) if model == "ada-lanczos" else 1
    affinity = normalised(with_missing_loops(kernel * symmetric(graph)))
    counts = torch.tensor(with_missing_loops(symmetric(graph, weighted=False))).long()
    arcs = counts.nonzero().repeat_interleave(counts[counts > 0], dim=0).t()
    start = structural_start(arcs, graph.node_count).numpy()
    short = [affinity, affinity @ affinity]
    expected = np.einsum("sij,jf,fso->io", short, features, weights["short_weight"])
    for rows in component_rows(affinity):
        block = affinity[np.ix_(rows, rows)]
        basis = krylov_basis(block, start[rows], 5)
        long = np.einsum("ik,klt,jl->tij", basis, filters(basis.T @ block @ basis, weights), basis)
        expected[rows] += np.einsum("tij,jf,fto->io", long, features[rows], weights["long_weight"])
    np.testing.assert_allclose(outputs, expected + weights["bias"], atol=2e-5)


@pytest.mark.parametrize("model", ["spectral", "lanczos", "ada-lanczos"])
def test_deleting_an_edge_is_felt_beyond_the_short_scales(model):
    path = labelled(9, nx.path_graph(9).edges)
    run = quick_run(path, model, depth=1)
    without_last = Predictor(run, path.take_edges(np.arange(7))).predict_all()
    assert np.abs(without_last[0] - run.predictions[0]).max() > 1e-4


@each_model
@each_graph
def test_an_explainers_gradient_matches_finite_differences(graph, model):
    steps = {"lanczos_steps": 5} if "lanczos" in model else {}
    outputs = under_scale(quick_run(graph, model, depth=1, **steps))
    generator = torch.Generator().manual_seed(0)
    scale = (0.5 + 0.4 * torch.rand(graph.edge_count, generator=generator)).requires_grad_()
    nudge = 0.002 * torch.randn(graph.edge_count, generator=generator)
    (gradient,) = torch.autograd.grad(outputs(scale).square().sum(), scale)
    with torch.no_grad():
        rise = (outputs(scale + nudge).square() - outputs(scale - nudge).square()).sum() / 2
    assert float(gradient @ nudge) == pytest.approx(float(rise), rel=0.01, abs=1e-4)
    assert gradient.ne(0).all()
