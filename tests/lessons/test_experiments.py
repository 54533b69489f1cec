"""The lessons' own demonstrations and measures, against SciPy and NetworkX."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d
from sklearn.datasets import load_digits

from engine.graphs.record import Graph
from engine.lessons.case import Case
from engine.lessons.experiments.colours import refine
from engine.lessons.experiments.convolution import KERNELS, convolve
from engine.lessons.measures import MEASURES
from engine.lessons.measures.bench import Bench

SMALL_GRAPHS = st.builds(nx.gnm_random_graph, st.integers(2, 12), st.integers(1, 16), st.integers())


def bench_of(query):
    return Bench(Case("", query, 1), {})


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_convolution_along_edges_is_the_images_own(kernel):
    graph = bench_of("data=digits&data.least_ink=0&graph=7").shown
    expected = correlate2d(load_digits().images[7], KERNELS[kernel], mode="same").ravel()
    assert convolve(graph, kernel) == pytest.approx(expected[list(map(int, graph.node_ids))])


@given(SMALL_GRAPHS)
def test_refinement_parts_the_nodes_that_networkx_parts(network):
    nx.set_node_attributes(network, "alike", "start")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="start", iterations=12)
    theirs = np.array([hashes[node][-1] for node in network])
    ours = refine(Graph.build("", list(map(str, network)), list(network.edges)))[-1]
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@given(SMALL_GRAPHS, st.integers(0, 5))
def test_walks_and_eigenvalues_are_the_dense_matrices(network, steps):
    entries = [*map(str, network), *(f"{one}-{other}" for one, other in network.edges)]
    bench = bench_of(f"edges={','.join(entries)}")
    power = np.linalg.matrix_power(nx.to_numpy_array(network), steps)
    assert MEASURES["walks"].take(bench, "0", "1", steps) == power[0, 1]
    second = np.sort(nx.normalized_laplacian_spectrum(network))[1]
    assert MEASURES["eigenvalue"].take(bench, 2) == pytest.approx(second, abs=1e-6)
