import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.spectral import eigenpairs
from engine.spectral.cuts import fiedler_sides, measure_cut, spectral_clusters
from engine.spectral.laplacian import adjacency_of, laplacian_of
from engine.spectral.spectrum import lowest_spectrum
from tests.samples import dense_adjacency, random_graph, with_hyperedges

KINDS = ("normalised", "plain", "random-walk")


def adjacency_for(network):
    return nx.to_scipy_sparse_array(network, weight=None, dtype=float)


def dense_laplacian(adjacency, kind):
    degrees = np.diag(adjacency.sum(axis=1))
    inverse, plain = np.linalg.pinv(degrees), degrees - adjacency
    if kind == "normalised":
        return np.sqrt(inverse) @ plain @ np.sqrt(inverse)
    return plain if kind == "plain" else inverse @ plain


@given(
    seed=st.integers(0, 99),
    edges=st.integers(4, 40),
    count=st.integers(1, 30),
    kind=st.sampled_from(KINDS),
)
def test_the_lowest_pairs_match_a_dense_solve(seed, edges, count, kind):
    graph = random_graph(seed, edges=edges, weighted=True)
    dense = dense_laplacian(dense_adjacency(graph), kind)
    found = lowest_spectrum(adjacency_of(graph), count, kind)
    vectors = found.vectors.toarray()
    np.testing.assert_allclose(laplacian_of(adjacency_of(graph), kind).toarray(), dense, atol=1e-12)
    np.testing.assert_allclose(found.values, np.sort(linalg.eigvals(dense).real)[:count], atol=1e-9)
    np.testing.assert_allclose(dense @ vectors, vectors * found.values, atol=1e-9)
    assert np.linalg.matrix_rank(vectors) == min(count, graph.node_count)


@pytest.mark.parametrize("kind", ["normalised", "plain"])
@pytest.mark.parametrize("factorised_up_to", [0, np.inf], ids=["polynomial", "inverted"])
@pytest.mark.parametrize(
    "network",
    [
        nx.grid_2d_graph(14, 14),
        nx.star_graph(150),
        nx.complete_graph(130),
        nx.corona_product(nx.path_graph(5), nx.empty_graph(30)),
    ],
    ids=["grid", "star", "clique", "twin leaves"],
)
def test_the_sparse_path_finds_repeats_within_a_component(
    monkeypatch, network, factorised_up_to, kind
):
    monkeypatch.setattr(eigenpairs, "_DENSE_UP_TO_NODES", 0)
    monkeypatch.setattr(eigenpairs, "_FACTORISED_UP_TO_STEPS", factorised_up_to)
    eigenpairs._solve_component.cache_clear()
    adjacency = adjacency_for(network)
    expected = np.linalg.eigvalsh(dense_laplacian(adjacency.toarray(), kind))[:12]
    np.testing.assert_allclose(lowest_spectrum(adjacency, 12, kind).values, expected, atol=1e-7)


def test_opposite_edges_count_once_when_a_directed_graph_is_symmetrised():
    graph = Graph.build("arcs", "abc", [(0, 1), (1, 0), (1, 2)], directed=True)
    assert adjacency_of(graph).toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_a_negative_weight_can_leave_a_component_without_a_zero():
    pairs = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8)]
    graph = Graph.build("signed", "abcdefghi", pairs, weights=np.array([-1.0] + [1.0] * 7))
    expected = [0, 1 - np.cos(np.pi / 5)]
    np.testing.assert_allclose(lowest_spectrum(adjacency_of(graph), 2).values, expected)


def test_a_hypergraph_keeps_its_nodes_degrees():
    graph = with_hyperedges(random_graph().take_edges(np.arange(0)))
    nodes, owners = graph.hyperedges.incidence
    degrees = np.bincount(nodes, graph.hyperedges.weights[owners], graph.node_count)
    np.testing.assert_allclose(adjacency_of(graph).sum(axis=1), degrees)


def test_too_many_pairs_are_refused_before_any_work():
    with pytest.raises(UserError, match="at most 4,000"):
        lowest_spectrum(adjacency_for(nx.path_graph(10_000)), 10_000)


@pytest.mark.parametrize("kind", KINDS)
def test_all_frequencies_rebuild_a_signal_and_hold_all_its_energy(kind):
    spectrum = lowest_spectrum(adjacency_of(random_graph(weighted=True)), 24, kind)
    signal = np.random.default_rng(0).normal(size=24)
    np.testing.assert_allclose(spectrum.rebuild(spectrum.transform(signal), 24), signal)
    assert spectrum.energy_shares(signal).sum() == pytest.approx(1)


def test_the_fiedler_cut_of_a_barbell_is_its_bridge():
    network = nx.barbell_graph(5, 0)
    adjacency = adjacency_for(network)
    sides = fiedler_sides(lowest_spectrum(adjacency, 2))
    cut = measure_cut(adjacency, sides)
    assert sides.tolist() == [1] * 5 + [0] * 5
    assert (cut.weight, cut.conductance) == (1, pytest.approx(nx.conductance(network, range(5))))


def test_spectral_clustering_finds_a_ring_of_cliques():
    clusters = spectral_clusters(lowest_spectrum(adjacency_for(nx.ring_of_cliques(4, 6)), 8), 4)
    assert sorted(map(tuple, clusters.reshape(4, 6))) == [(one,) * 6 for one in range(4)]
