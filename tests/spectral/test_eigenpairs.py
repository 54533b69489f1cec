import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.spectral import eigenpairs
from engine.spectral.eigenpairs import Solving, lowest_eigenpairs
from engine.spectral.laplacian import normalised_laplacian


def laplacian_of(graph):
    edges = np.array(graph.edges, dtype=int).reshape(-1, 2).T
    arcs = np.hstack([edges, edges[::-1]])
    return normalised_laplacian(arcs, np.ones(arcs.shape[1]), len(graph))


def assert_matches_a_dense_solve(graph, count):
    dense = nx.normalized_laplacian_matrix(graph, nodelist=range(len(graph))).toarray()
    seen = []
    for pairs in lowest_eigenpairs(laplacian_of(graph), count):
        for nodes, values, vectors in zip(pairs.nodes, pairs.values, pairs.vectors, strict=True):
            block = dense[np.ix_(nodes, nodes)]
            np.testing.assert_allclose(values, np.linalg.eigvalsh(block)[:count], atol=1e-8)
            np.testing.assert_allclose(block @ vectors, vectors * values, atol=1e-7)
            np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-7)
            seen.append(sorted(nodes))
    assert sorted(seen) == sorted(map(sorted, nx.connected_components(graph)))


@given(nodes=st.integers(1, 30), edges=st.integers(0, 40), count=st.integers(1, 8))
def test_each_component_matches_a_dense_solve(nodes, edges, count):
    assert_matches_a_dense_solve(nx.gnm_random_graph(nodes, edges, seed=nodes), count)


@pytest.mark.parametrize("factorised_up_to", [0, np.inf], ids=["plain", "inverted"])
@pytest.mark.parametrize(
    "graph",
    [nx.hypercube_graph(8), nx.balanced_tree(3, 5), nx.cycle_graph(200)],
    ids=["hypercube", "tree", "ring"],
)
def test_the_sparse_solver_finds_every_repeat(monkeypatch, graph, factorised_up_to):
    monkeypatch.setattr(eigenpairs, "_DENSE_UP_TO_NODES", 0)
    monkeypatch.setattr(eigenpairs, "_FACTORISED_UP_TO_STEPS", factorised_up_to)
    eigenpairs._solve_component.cache_clear()
    assert_matches_a_dense_solve(nx.disjoint_union(graph, nx.path_graph(3)), 14)


def test_progress_climbs_through_the_components(monkeypatch):
    monkeypatch.setattr(eigenpairs, "_DENSE_UP_TO_NODES", 0)
    graph = nx.disjoint_union(*(nx.barabasi_albert_graph(size, 3, seed=0) for size in (300, 400)))
    shares = []
    list(lowest_eigenpairs(laplacian_of(graph), 8, Solving(report=shares.append)))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).max() < 0.25


def test_signs_do_not_depend_on_node_order():
    laplacian = laplacian_of(nx.karate_club_graph())
    order = np.random.default_rng(0).permutation(34)
    (before,), (after,) = (lowest_eigenpairs(m, 6) for m in (laplacian, laplacian[order][:, order]))
    np.testing.assert_allclose(after.vectors[0], before.vectors[0][order], atol=1e-9)
