import numpy as np
import pytest

from engine.graphs.record import Graph
from engine.graphs.walks import Neighbours

# A triangle 0-1-2, with the leaves 3 and 4 on node 1, and node 5 alone.
KITE = Graph.build("kite", "012345", [(0, 1), (1, 2), (0, 2), (1, 3), (1, 4)])


def neighbours(weights=None):
    arcs, rows = KITE.arcs
    return Neighbours(arcs, KITE.node_count, None if weights is None else np.array(weights)[rows])


def shares(nodes):
    return np.bincount(nodes, minlength=6) / len(nodes)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (2, 2)])
def test_node2vec_steps_have_the_papers_probabilities(p, q):
    walks = neighbours([1.0, 2.0, 1.0, 3.0, 1.0]).walks(
        np.zeros(60_000, dtype=int), 3, np.random.default_rng(0), back=1 / p, away=1 / q
    )
    expected = np.array([1 / p, 0, 2, 3 / q, 1 / q, 0])
    np.testing.assert_allclose(
        shares(walks[walks[:, 1] == 1, 2]), expected / expected.sum(), atol=0.01
    )


@pytest.mark.parametrize(
    ("move", "expected"), [("step", [2, 4, 2, 1, 1, 0]), ("metropolis_step", [2, 2, 2, 2, 2, 0])]
)
def test_plain_walks_favour_hubs_and_metropolis_walks_do_not(move, expected):
    step, rng, nodes = getattr(neighbours(), move), np.random.default_rng(0), np.zeros(30_000, int)
    for _ in range(60):
        nodes = step(nodes, rng)
    np.testing.assert_allclose(shares(nodes), np.array(expected) / 10, atol=0.01)


@pytest.mark.parametrize("weights", [None, [1.0, 1.0, 1.0, 1.0, 2.0]])
def test_a_lone_node_stays_where_it_is(weights):
    walks = neighbours(weights).walks(np.array([5]), 4, np.random.default_rng(0), back=0.2)
    assert walks.tolist() == [[5, 5, 5, 5]]


def test_fan_out_draws_distinct_neighbours_equally_often():
    near = neighbours()
    drawn = near.end_of_slot[near.some_slots_of(np.ones(20_000, int), 3, np.random.default_rng(0))]
    assert (np.diff(np.sort(drawn.reshape(-1, 3))) > 0).all()
    np.testing.assert_allclose(shares(drawn), [0.25, 0, 0.25, 0.25, 0.25, 0], atol=0.01)
