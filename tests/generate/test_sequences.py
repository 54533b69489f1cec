"""Graphs as sequences, and GraphRNN as a distribution over them."""

from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given

from engine.generate.examples import Outline, examples_of
from engine.generate.models.graphrnn import GraphRNN, GraphRNNOptions
from engine.generate.sequences import Growth
from engine.generate.shapes import Shape, Vocabulary, padded
from tests.generate.shapes import SEEDS, molecules, network_of, random_shapes


def untrained(outline):
    torch.manual_seed(0)
    network = GraphRNN(GraphRNNOptions(width=8, edge_width=8), outline).requires_grad_(False)
    for weight in network.parameters():
        weight *= 3
    return network


@given(SEEDS)
def test_breadth_first_order_visits_each_piece_outwards(seed):
    (shape,) = random_shapes(seed, 1)
    order = shape.breadth_first(np.random.default_rng(seed))
    assert sorted(order) == list(range(shape.size))
    network = network_of(shape.take(order))
    for piece in map(sorted, nx.connected_components(network)):
        assert piece == list(range(piece[0], piece[-1] + 1))
        parents = [min(network[node]) for node in piece[1:]]
        assert parents == sorted(parents)
        assert all(parent < node for parent, node in zip(parents, piece[1:], strict=True))


@given(SEEDS)
def test_a_graph_comes_back_from_its_sequence_and_from_its_record(seed):
    (shape,) = random_shapes(seed, 1)
    shape = shape.take(shape.breadth_first(np.random.default_rng(seed)))
    window = int(np.diff(shape.pairs).max(initial=1))
    growth = Growth(Outline(Vocabulary(), shape.size, window, False), *padded([shape], shape.size))
    rebuilt = np.zeros_like(shape.links)
    for node in range(shape.size):
        for back in np.flatnonzero(growth.node_input(node + 1)[0, 2 : 2 + window]):
            rebuilt[node, node - 1 - back] = 1
    assert np.array_equal(rebuilt + rebuilt.T, shape.links)
    assert np.array_equal(
        Vocabulary().shape_of(Vocabulary().graph_of(shape, "")).links, shape.links
    )


@pytest.mark.parametrize("connected", [True, False])
def test_graphs_are_drawn_as_often_as_the_loss_says(connected):
    network, draws = untrained(Outline(Vocabulary(), 3, 2, connected)), 4000
    samples = network.sample(draws, np.random.default_rng(0))
    counts = Counter(tuple(one.shape.links[np.tril_indices(one.shape.size, -1)]) for one in samples)
    total = 0
    for size in (1, 2, 3):
        for bits in product((0, 1), repeat=size * (size - 1) // 2):
            links = np.zeros((size, size), dtype=np.int8)
            links[np.tril_indices(size, -1)] = bits
            if connected and not links[1:].any(axis=1).all():
                assert bits not in counts
                continue
            shape = Shape(np.ones(size, dtype=int), links + links.T)
            # Sampling never stops before the first node, and always stops at the largest size.
            started = network.surprise([shape.take(np.arange(1))], finished=False)
            chance = (started - network.surprise([shape], finished=size < 3)).exp().item()
            assert counts[bits] / draws == pytest.approx(chance, abs=0.025)
            total += chance
    assert total == pytest.approx(1, abs=1e-4)


def test_no_input_for_a_molecule_gives_away_its_own_choice_or_a_later_one():
    examples = examples_of(molecules(), 64, 0)
    outline = examples.outline(np.random.default_rng(0))
    shape = max(examples.train, key=lambda one: len(one.pairs))
    shape = shape.take(shape.breadth_first(np.random.default_rng(0)))
    kinds, links = padded([shape], shape.size)
    whole, growing = Growth(outline, kinds, links), Growth(outline, 0 * kinds, 0 * links)
    for node in range(shape.size):
        assert np.array_equal(whole.node_input(node), growing.node_input(node))
        growing.kinds[:, node] = kinds[:, node]
        for place, other in enumerate(candidates := whole.candidates(node)):
            so_far = growing.link_inputs(node, np.array([other]))[:, 0]
            assert np.array_equal(whole.link_inputs(node, candidates)[:, place], so_far)
            growing.links[0, node, other] = growing.links[0, other, node] = links[0, node, other]
        whole.settle(node)
        growing.settle(node)
