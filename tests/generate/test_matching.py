from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given

from engine.generate.matching import match, worth
from tests.generate.shapes import SEEDS

SIZE = 6
EVERY_ORDER = np.array(list(permutations(range(SIZE))))


def symmetric(values):
    upper = np.triu(values, 1)
    return (upper + upper.mT).astype(np.float32)


def problems(seed, count, size=SIZE):
    """Two kinds of edge, and gains that have nothing to do with the graph: the hard case."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=(count, 1, size, size))
    links = symmetric(kinds == np.array([1, 2])[:, None, None])
    node_gains = rng.normal(size=(count, size, size)).astype(np.float32)
    return links, node_gains, symmetric(rng.normal(size=links.shape))


def plain_worth(slots, links, node_gains, link_gains):
    """Of many orders for one graph, term by term."""
    total = sum(node_gains[node, slots[:, node]] for node in range(SIZE))
    for kind, one, other in np.argwhere(np.triu(links)):
        total = total + link_gains[kind, slots[:, one], slots[:, other]]
    return total


def test_it_mostly_finds_what_brute_force_finds_and_is_never_far_off():
    batch = problems(0, 100)
    found, shares = match(*batch), []
    assert (np.sort(found) == np.arange(SIZE)).all()
    for slots, reported, *problem in zip(found, worth(found, *batch), *batch, strict=True):
        assert reported == pytest.approx(plain_worth(slots[None], *problem)[0], abs=1e-4)
        every = plain_worth(EVERY_ORDER, *problem)
        shares.append((every > reported + 1e-3).mean())
    assert np.mean(np.array(shares) == 0) > 0.7
    assert max(shares) < 0.02


@given(SEEDS)
def test_no_single_swap_improves_the_result(seed):
    batch = problems(seed, 1)
    slots = match(*batch)
    swapped = np.repeat(slots, SIZE * (SIZE - 1) // 2, axis=0)
    for row, (one, other) in enumerate(combinations(range(SIZE), 2)):
        swapped[row, [one, other]] = swapped[row, [other, one]]
    problem = [part[0] for part in batch]
    assert plain_worth(swapped, *problem).max() <= plain_worth(slots, *problem)[0] + 2e-3


def test_it_finds_a_graph_again_in_a_shuffled_copy():
    links, node_gains, _ = problems(1, 20, size=16)
    order = np.random.default_rng(1).permutation(16)
    copies = links[:, :, order][:, :, :, order]
    slots = match(links, 0 * node_gains, symmetric(6 * copies - 3))
    assert (slots == order.argsort()).all(axis=1).mean() >= 0.9
