import math
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from rdkit import Chem
from scipy.stats import wasserstein_distance

from engine.generate.chemistry import chemistry, smiles
from engine.generate.mmd import Discrepancy, discrepancy
from engine.generate.scores import Scores, erdos_renyi
from engine.generate.shapes import Shape, Vocabulary
from tests.generate.shapes import SEEDS, SMILES, molecules, network_of, random_shapes, shape_of

ELEMENTS = Vocabulary(("C", "Cl", "N", "O"))


def degrees(network):
    return [degree for _, degree in network.degree]


def binned_clustering(network):
    return [min(int(one * 100 + 1e-9), 99) / 100 for one in nx.clustering(network).values()]


def plain_mmd(one, other, statistic, sigma):
    def mean_kernel(left, right):
        values = ([statistic(network_of(shape)) for shape in side] for side in (left, right))
        moved = np.array([wasserstein_distance(*pair) for pair in product(*values)])
        return np.exp(-(moved**2) / (2 * sigma**2)).mean()

    return mean_kernel(one, one) + mean_kernel(other, other) - 2 * mean_kernel(one, other)


@given(SEEDS)
def test_mmd_equals_the_formula_on_networkx_statistics(seed):
    one, other = random_shapes(seed, 4), random_shapes(seed + 7, 3)
    found = discrepancy(one, other)
    assert found.degree == pytest.approx(plain_mmd(one, other, degrees, 1), abs=1e-9)
    assert found.clustering == pytest.approx(
        plain_mmd(one, other, binned_clustering, 0.1), abs=1e-9
    )


def test_mmd_has_its_closed_form_and_ignores_node_order():
    ring, clique = shape_of(nx.cycle_graph(6)), shape_of(nx.complete_graph(4))
    found = discrepancy([ring], [clique])
    assert (found.degree, found.clustering) == pytest.approx((2 - 2 * math.exp(-0.5), 2))
    shapes = random_shapes(0)
    shuffled = [one.take(np.random.default_rng(0).permutation(one.size)) for one in shapes]
    assert discrepancy(shapes, shuffled) == Discrepancy(0, 0)


def test_the_baseline_has_the_sizes_and_densities_of_its_models():
    models = [shape_of(nx.cycle_graph(12)), shape_of(nx.barbell_graph(4, 0))]
    baseline = erdos_renyi(models, 800, np.random.default_rng(0))
    for model, drawn in zip(models, (baseline[::2], baseline[1::2]), strict=True):
        assert {one.size for one in drawn} == {model.size}
        assert np.mean([len(one.pairs) for one in drawn]) == pytest.approx(len(model.pairs), 0.04)


@pytest.mark.parametrize(
    ("ours", "floor", "words"),
    [
        ((0.1, 0.1), (0, 0), "on both degree and clustering."),
        ((0.6, 0.1), (0, 0), "on clustering, but not on degree."),
        ((0.5, 0.6), (0, 0), "on neither degree nor clustering."),
        ((0.6, 0.1), (0.7, 0), "On degree, the training graphs do not beat it either."),
    ],
)
def test_the_verdict_follows_the_numbers(ours, floor, words):
    scores = Scores(Discrepancy(*ours), Discrepancy(0.5, 0.5), Discrepancy(*floor))
    assert scores.verdict.endswith(words)


def test_a_real_molecule_comes_back_as_its_own_smiles():
    collection = molecules()
    shapes = [ELEMENTS.shape_of(collection.member(one)) for one in collection.members.ids]
    assert [smiles(one, ELEMENTS) for one in shapes] == [Chem.CanonSmiles(one) for one in SMILES]


@pytest.mark.parametrize(
    ("network", "kinds", "bond"),
    [
        (nx.star_graph(5), [1] * 6, 1),
        (nx.path_graph(3), [1, 2, 1], 1),
        (nx.path_graph(2), [1, 1], 4),
        (nx.cycle_graph(5), [1] * 5, 4),
    ],
    ids=["five bonds on a carbon", "two on a chlorine", "aromatic chain", "odd aromatic ring"],
)
def test_an_impossible_molecule_is_not_valid(network, kinds, bond):
    assert smiles(Shape(np.array(kinds), shape_of(network).links * bond), ELEMENTS) == ""


def test_validity_uniqueness_and_novelty_each_count_within_the_last():
    found = chemistry(["CC", "CC", "CO", "CN", ""], ["CC", ""])
    assert vars(found) == pytest.approx(
        {"validity": 4 / 5, "uniqueness": 3 / 4, "novelty": 2 / 3, "training_validity": 1 / 2}
    )
    assert (chemistry([""], ["C"]).uniqueness, chemistry([""], ["C"]).novelty) == (None, None)
