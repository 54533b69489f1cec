from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from engine.graphs import layout
from engine.graphs.convert import from_networkx
from engine.graphs.datasets import load_dataset
from engine.graphs.layout import embedding, with_positions
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.statistics import component_labels
from engine.graphs.table import Table
from tests.graphs.strategies import graphs


def placed(network):
    return with_positions(from_networkx(network))


def edge_lengths(graph):
    return np.linalg.norm(np.subtract(*graph.positions[graph.edges]), axis=1)


@given(graphs(hyperedges=True))
def test_any_small_graph_is_placed_without_overlaps(graph):
    points = with_positions(replace(graph, positions=None)).positions
    assert np.isfinite(points).all()
    assert pdist(points).min(initial=1) > 0.4


@given(graphs(hyperedges=True), st.data())
def test_stored_positions_stay(graph, data):
    unplaced = data.draw(st.lists(st.integers(0, graph.node_count - 1)))
    positions = graph.positions.copy()
    positions[unplaced] = np.nan
    points = with_positions(replace(graph, positions=positions)).positions
    assert np.array_equal(np.delete(points, unplaced, 0), np.delete(positions, unplaced, 0))
    assert pdist(points).min(initial=1) > 0


def test_new_nodes_go_beside_their_neighbour_in_the_drawings_own_unit():
    points = np.array([[0, 0], [500, 0], [1000, 0], [np.nan] * 2, [np.nan] * 2])
    pairs = [(0, 1), (1, 2), (2, 3), (2, 4)]
    graph = with_positions(Graph.build("test", "abcde", pairs, positions=points))
    assert edge_lengths(graph).max() <= 500
    assert pdist(graph.positions).min() > 250


def test_a_few_stored_positions_do_not_spoil_the_rest():
    positions = np.full((100, 2), np.nan)
    positions[[0, 99]] = [[0, 0], [90, 90]]
    graph = with_positions(replace(from_networkx(nx.grid_2d_graph(10, 10)), positions=positions))
    assert edge_lengths(graph) == pytest.approx(np.full(180, 10), rel=0.2)


@pytest.mark.parametrize(
    "network", [nx.grid_2d_graph(5, 7), nx.cycle_graph(12), nx.balanced_tree(2, 3)], ids=str
)
def test_regular_graphs_get_even_edges(network):
    lengths = edge_lengths(placed(network))
    assert lengths.max() < 1.5 * lengths.min()


@pytest.mark.parametrize(
    "network",
    [nx.les_miserables_graph(), nx.star_graph(300), nx.gnm_random_graph(300, 3000, seed=0)],
    ids=str,
)
def test_crowded_graphs_neither_overlap_nor_collapse(network):
    points = placed(network).positions
    assert pdist(points).min() > 0.4
    assert np.ptp(points, axis=0).max() < 5 * np.sqrt(len(points))


def test_hyperedges_gather_their_members():
    hyperedges = Hyperedges(("even", "odd"), np.stack([np.arange(8), np.arange(8) % 2]))
    points = with_positions(Graph.build("test", "abcdefgh", [], hyperedges=hyperedges)).positions
    even, odd = points[::2], points[1::2]
    assert np.linalg.norm(even.mean(axis=0) - odd.mean(axis=0)) > pdist(even).max()


def test_mesh_repulsion_matches_the_sum_over_all_pairs():
    points = np.random.default_rng(0).normal(scale=3, size=(2, 600)).T @ [1, 1j]
    offsets = points[:, None] - points
    kernel = 1 / (1 + np.abs(offsets) ** 2)
    exact = (kernel**2 * offsets).sum(axis=1) * len(points) / kernel.sum()
    assert np.linalg.norm(embedding._repulsion(points) - exact) < 0.15 * np.linalg.norm(exact)


def test_cora_shows_its_communities_without_seeing_them(shared_data):
    cora = load_dataset("cora")
    points = with_positions(replace(cora, node_table=Table())).positions
    classes = cora.node_table.label_column.codes
    nearest = KDTree(points).query(points, 11)[1][:, 1:]
    assert (classes[nearest] == classes[:, None]).mean() > 0.7
    components = component_labels(cora)
    giant = points[components == np.bincount(components).argmax()]
    width, height = np.ptp(points, axis=0)
    assert width > height
    assert np.ptp(giant, axis=0).prod() > 0.75 * width * height


def test_a_layout_is_repeatable_cached_and_mended(tmp_path, monkeypatch):
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    network = nx.random_labeled_tree(160, seed=0)
    first = placed(network).positions
    (stored,) = tmp_path.rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:100])
    assert np.array_equal(placed(network).positions, first)
    monkeypatch.delattr(layout, "lay_out_components")
    assert np.array_equal(placed(network).positions, first)


def test_a_graph_too_large_to_draw_is_left_alone():
    graph = Graph.build("large", list(map(str, range(layout.LAYOUT_LIMIT + 1))), [])
    assert with_positions(graph).positions is None
