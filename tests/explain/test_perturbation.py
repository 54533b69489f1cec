"""Perturbation methods against fresh predictions and brute force."""

from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from engine.figures.explanations.wording import method_notes
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.explain.cases import ask, log_odds, on_numbers, trained, without_edges
from tests.samples import quick_run

HUB = Target("0")


@cache
def alarm():
    """A node is "near" if a neighbour is marked. Node 0 has five neighbours: 1 and 2 are marked."""
    rng = np.random.default_rng(0)
    pairs = np.array(
        [(0, leaf) for leaf in range(1, 6)] + [*nx.gnm_random_graph(120, 150, 0).edges]
    )
    pairs[5:] += 6
    marked = np.r_[0, 1, 1, 0, 0, 0, rng.random(120) < 0.2]
    near = np.bincount(pairs.ravel(), marked[pairs[:, ::-1]].ravel(), len(marked)) > 0
    columns = (
        Numbers("marked", marked.astype(float)),
        Numbers("noise", rng.normal(size=len(marked))),
        Categories("state", near.astype(int), ("far", "near")),
    )
    table = Table(columns, ("marked", "noise"), "state")
    graph = Graph.build("alarm", map(str, range(len(marked))), pairs, node_table=table)
    run = quick_run(graph, "sage", depth=1, aggregation="sum", epochs=80, learning_rate=0.1)
    return Predictor(run)


@pytest.mark.parametrize("task", ["node", "link", "graph"])
def test_occlusion_equals_fresh_predictions(task):
    predictor = trained("gat", task)
    found = ask(predictor, "occlusion")
    target, chosen = found.question.target, predictor.run.objective.names.index(found.class_name)
    whole = log_odds(predictor.predict(target), chosen)
    losses = [
        whole - log_odds(without_edges(predictor, target, [row]), chosen) for row in found.edge_rows
    ]
    np.testing.assert_allclose(found.edge_scores, losses, atol=1e-5)
    first = found.frames[0]
    fresh = without_edges(predictor, target, first.edge_rows_off)[chosen]
    assert first.prediction == pytest.approx(fresh, abs=1e-5)


def test_shapley_values_match_brute_force():
    predictor = Predictor(quick_run(alarm().graph, "gcn", epochs=10))
    exact = ask(predictor, "shapley", HUB, class_name="near")

    @cache
    def worth(present):
        return log_odds(without_edges(predictor, HUB, list({*range(5)} - present)), 1)

    expected = np.zeros(5)
    for order in permutations(range(5)):
        for place, edge in enumerate(order):
            before = frozenset(order[:place])
            expected[edge] += (worth(before | {edge}) - worth(before)) / 120
    np.testing.assert_allclose(exact.edge_scores, expected, atol=1e-5)


def test_sampled_shapley_values_approach_the_exact_ones_and_add_up():
    predictor = trained("gcn", "graph")
    target = Target(
        graph=predictor.graph.members.ids[np.bincount(predictor.graph.members.of_node).argmax()]
    )
    exact, sampled = (ask(predictor, "shapley", target, budget=budget) for budget in (4096, 120))
    assert "exact" in exact.notes[0]
    assert "estimated" in sampled.notes[0]
    assert sampled.edge_scores.sum() == pytest.approx(exact.edge_scores.sum(), abs=1e-5)
    assert (
        np.abs(sampled.edge_scores - exact.edge_scores).max() < np.abs(exact.edge_scores).max() / 2
    )


def test_the_counterfactual_really_flips_with_the_fewest_deletions():
    found = ask(alarm(), "counterfactual", HUB)
    flip = found.counterfactual
    assert (found.class_name, flip.new_class, flip.flipped, flip.fewest) == (
        "near",
        "far",
        True,
        True,
    )
    assert sorted(flip.edge_rows) == [0, 1]
    after = without_edges(alarm(), HUB, flip.edge_rows)
    assert after[1] == pytest.approx(flip.new_prediction, abs=1e-5)
    assert after[1] < 0.5
    assert all(without_edges(alarm(), HUB, rows)[1] > 0.5 for rows in combinations(range(5), 1))
    assert list(found.edge_scores > 0) == [True, True, False, False, False]
    said = " ".join(method_notes(found, alarm().run.objective))
    assert said.count("Deleting 2 edges flips the prediction") == 1
    assert "No fewer would do" in said


def test_a_counterfactual_says_when_nothing_flips():
    found = ask(alarm(), "counterfactual", Target("3"))
    assert (found.class_name, found.counterfactual.flipped, found.partial) == ("far", False, False)
    said = " ".join(method_notes(found, alarm().run.objective))
    assert "No set of deletions flips" in said
    assert "Deleting 0" not in said


def test_a_counterfactual_moves_a_number():
    predictor = on_numbers("gin")
    found = ask(predictor, "counterfactual", shift=0.01)
    (after,) = without_edges(predictor, found.question.target, found.counterfactual.edge_rows)
    assert found.counterfactual.flipped
    assert abs(after - found.prediction) > 0.01 * predictor.run.objective.spread


@pytest.mark.parametrize(
    ("method", "options"),
    [("gnnexplainer", {}), ("pgexplainer", {}), ("subgraphx", {"size": 3}), ("pgm-explainer", {})],
)
def test_finds_the_edges_that_the_model_uses(method, options):
    scores = ask(alarm(), method, HUB, **options).edge_scores
    assert scores[:2].min() > scores[2:].max()


def test_pgexplainer_gives_the_same_whatever_it_explained_before():
    first, second = Predictor(alarm().run), Predictor(alarm().run)
    ask(first, "pgexplainer", Target("3"), epochs=2, examples=3)
    found = (ask(one, "pgexplainer", HUB, epochs=2, examples=3) for one in (first, second))
    np.testing.assert_array_equal(*(one.edge_scores for one in found))


def test_subgraphx_gives_a_connected_subgraph():
    predictor = trained("gin", "graph")
    found = ask(predictor, "subgraphx", size=3, rollouts=3)
    kept = nx.Graph(found.edge_ends).subgraph(
        np.array(found.node_ids)[found.node_scores == 1].tolist()
    )
    assert len(kept) <= 3
    assert nx.is_connected(kept)
