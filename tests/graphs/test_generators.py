import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from engine.graphs.generators import GENERATORS
from engine.graphs.statistics import distinct_pairs, homophily
from tests.graphs.strategies import bare_network

NAMES = [generator.name for generator in GENERATORS]


def structure(name, **changes):
    return GENERATORS[name].structure(GENERATORS[name].options.updated(changes))


@pytest.mark.parametrize("name", NAMES)
def test_defaults_are_repeatable_and_well_spaced(name):
    first, second = GENERATORS[name].make(), GENERATORS[name].make()
    assert np.array_equal(first.edges, second.edges)
    assert np.array_equal(first.positions, second.positions)
    assert pdist(first.positions).min() > 0.4


@pytest.mark.parametrize("name", NAMES)
@given(st.data())
def test_the_ends_of_every_slider_give_a_simple_graph(name, data):
    specs = GENERATORS[name].options.specs().values()
    ends = {spec.name: st.sampled_from(spec.choices or (spec.low, spec.high)) for spec in specs}
    graph = structure(name, **data.draw(st.fixed_dictionaries(ends)))
    assert distinct_pairs(graph) == graph.edge_count
    assert (graph.edges[0] != graph.edges[1]).all()


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("path", {"nodes": 30}, nx.path_graph(30)),
        ("cycle", {"nodes": 9}, nx.cycle_graph(9)),
        ("star", {"nodes": 9}, nx.star_graph(8)),
        ("grid", {"rows": 3, "columns": 5}, nx.grid_2d_graph(3, 5)),
        ("tree", {"children": 3, "depth": 3}, nx.balanced_tree(3, 3)),
    ],
)
def test_regular_graphs_match_networkx(name, changes, expected):
    graph = structure(name, **changes)
    assert nx.is_isomorphic(nx.Graph(bare_network(graph)), expected)
    assert pdist(graph.positions).min() > 0.9


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_communities_have_the_homophily_asked_for(share):
    graph = structure("communities", homophily=share, block_size=20, mean_degree=6)
    assert graph.edge_count == 180
    assert homophily(graph).observed == pytest.approx(share)


def test_communities_too_small_for_the_degree_say_so():
    graph = structure("communities", homophily=1, block_size=4, mean_degree=10)
    assert graph.degrees.tolist() == [3] * 12
    assert "so it is 3.0" in graph.notes[0]


@pytest.mark.parametrize(
    ("motif", "shape"),
    [
        ("house", nx.house_graph()),
        ("six-cycle", nx.cycle_graph(6)),
        ("grid", nx.grid_2d_graph(3, 3)),
    ],
)
def test_ground_truth_marks_exactly_the_motifs(motif, shape):
    graph = structure("planted-motifs", motif=motif, motifs=4, noise=0.3)
    marked = nx.Graph(graph.edges.T[graph.edge_table.column("in motif").values == 1].tolist())
    assert nx.is_isomorphic(marked, nx.disjoint_union_all([shape] * 4))
    assert set(np.flatnonzero(graph.node_table.column("in motif").values)) == set(marked)
    assert "in motif" not in graph.node_table.features + graph.edge_table.features
