"""The solver for a GPU. The same code runs on the CPU, where it is held against a dense solve."""

import networkx as nx
import numpy as np
import pytest
import torch

from engine.spectral.eigenpairs import Solving
from engine.spectral.spectrum import lowest_spectrum
from engine.spectral.subspace import lowest_by_blocks
from tests.spectral.test_eigenpairs import laplacian_of

needs_cuda = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device"),
]
GRAPHS = {
    "hypercube": nx.convert_node_labels_to_integers(nx.hypercube_graph(8)),
    "tree": nx.balanced_tree(3, 5),
    "ring": nx.cycle_graph(400),
    "star": nx.star_graph(200),
    "clique": nx.complete_graph(140),
    "hubs": nx.barabasi_albert_graph(400, 3, seed=0),
}


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("name", GRAPHS)
def test_it_matches_a_dense_solve_with_every_repeat(name, device):
    laplacian, shares = laplacian_of(GRAPHS[name]), []
    values, vectors = lowest_by_blocks(laplacian, 14, device, shares.append)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(laplacian.toarray())[:14], atol=1e-9)
    np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-8)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(14), atol=1e-9)
    assert shares == sorted(shares)


# "cpu:0" takes the device's branch, on the CPU.
@pytest.mark.parametrize("device", ["cpu:0", pytest.param("cuda", marks=needs_cuda)])
def test_a_device_gives_the_same_spectrum_as_arpack(device):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(1100, 3, seed=0), nx.path_graph(3))
    adjacency = nx.to_scipy_sparse_array(graph, dtype=float)
    found, expected = (
        lowest_spectrum(adjacency, 8, solving=Solving(one)) for one in (device, "cpu")
    )
    np.testing.assert_allclose(found.values, expected.values, atol=1e-9)
    np.testing.assert_allclose(found.columns(0, 8), expected.columns(0, 8), atol=1e-6)
