from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import sparse

from engine.explain.checks.curves import Bench
from engine.explain.checks.evidence import LEVEL, Randomisation, SeedAgreement
from engine.explain.checks.ranking import overlap, rank_correlation
from engine.explain.checks.verdict import assess, conclude, weak_model
from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import DeleteEdges
from engine.graphs.record import Graph
from engine.graphs.table import Numbers, Vectors
from engine.training.predictor import Predictor
from engine.training.run import Baseline
from engine.training.target import Target
from tests.samples import labelled_table, quick_run, random_collection, random_graph

GRADIENTS = "integrated-gradients"


@pytest.fixture(scope="module")
def karate():
    return Predictor(quick_run(load_dataset("karate"), "gcn", epochs=60))


def judged(predictor, target, method=GRADIENTS, **more):
    return assess(predictor, explain(predictor, Question(target, method, **more)))


def silent(share):
    pass


def relabelled(column):
    graph = random_graph(edges=60)
    table = replace(graph.node_table.with_column(column), label=column.name)
    return replace(graph, node_table=table)


def test_the_curves_are_fresh_predictions_on_graphs_without_those_edges(karate):
    explanation = explain(karate, Question(Target("8"), GRADIENTS))
    trial = assess(karate, explanation).trial_of("edges")
    chosen = karate.run.objective.names.index(explanation.class_name)
    ids = karate.graph.edge_ids[explanation.edge_rows[trial.order]].tolist()

    def without(edge_ids):
        edited = DeleteEdges(edge_ids).apply(karate.graph)
        return Predictor(karate.run, edited).predict_all()[8, chosen]

    assert (np.diff(explanation.edge_scores[trial.order]) <= 0).all()
    deletion = [without(ids[:size]) for size in trial.sizes]
    insertion = [without(ids[size:]) for size in trial.sizes]
    np.testing.assert_allclose(trial.deletion.explained, deletion, atol=1e-5)
    np.testing.assert_allclose(trial.insertion.explained, insertion, atol=1e-5)
    fidelity, top = trial.fidelity, trial.fidelity.top
    assert fidelity.plus == pytest.approx(deletion[0] - without(ids[:top]), abs=1e-5)
    assert fidelity.minus == pytest.approx(deletion[0] - without(ids[top:]), abs=1e-5)
    assert fidelity.sparsity == pytest.approx(1 - top / len(ids))


def test_the_p_value_agrees_with_counting_every_order():
    table = labelled_table(np.random.default_rng(0), np.arange(6) % 2)
    star = Graph.build("star", "abcdef", [(0, leaf) for leaf in range(1, 6)], node_table=table)
    probe = Probe(Predictor(quick_run(star, "gcn")), Question(Target("a"), GRADIENTS))
    bench = Bench(probe, "edges")
    every = bench.curves([np.array(one) for one in permutations(range(5))], bench.sizes[1:-1])
    gaps = (every[:, 1] - every[:, 0]).mean(axis=1)
    trial = bench.trial(-np.arange(5.0), None, 1999, silent)
    assert trial.gap == pytest.approx(gaps[0])
    assert trial.p_value == pytest.approx((gaps >= gaps[0] - 1e-6).mean(), abs=0.04)


def test_random_rankings_pass_as_often_as_the_level_says(karate):
    passed = []
    for seed in range(200):
        question = Question(Target(str(seed % 34)), "random", seed)
        scores = explain(karate, question).edge_scores
        passed.append(
            Bench(Probe(karate, question), "edges").trial(scores, None, 19, silent).passed
        )
    # Three standard errors of 200 draws at the level.
    assert 0 < np.mean(passed) < LEVEL + 0.046


def test_a_good_ranking_is_supported_and_its_reverse_is_not(karate):
    explanation = explain(karate, Question(Target("2"), GRADIENTS))
    found = assess(karate, explanation)
    assert (found.verdict, found.part, found.seeds) == ("supported", "edges", None)
    assert [trial.part for trial in found.trials] == ["edges", "nodes", "features"]
    assert found.randomisation.changed
    reverse = replace(explanation, edge_scores=-explanation.edge_scores)
    assert assess(karate, reverse).verdict == "no-better-than-chance"
    flat = replace(explanation, edge_scores=np.zeros_like(explanation.edge_scores))
    assert "same score" in assess(karate, flat).sentence


def test_a_random_explanation_is_no_better_than_chance_and_shows_its_spread(karate):
    found = judged(karate, Target("2"), "random")
    assert found.verdict == "no-better-than-chance"
    repeats = [explain(karate, Question(Target("2"), "random", seed)) for seed in range(5)]
    spread = np.std([one.edge_scores for one in repeats], axis=0, ddof=1)
    np.testing.assert_allclose(found.seeds.spread, spread)
    assert not found.seeds.agrees


def test_a_ranking_that_ignores_the_weights_is_not_supported(karate):
    found = judged(karate, Target("2"), "distance")
    assert found.trial_of("nodes").passed
    assert found.verdict == "undecidable"
    assert "did not change" in found.sentence


def test_seeds_that_disagree_and_ties_each_have_their_verdict(karate):
    trial = judged(karate, Target("2")).trial_of("edges")
    apart = SeedAgreement((0, 1), np.array([0.2]), np.zeros(1))
    assert conclude(trial, apart, Randomisation(0, 0), False)[0] == "unstable"
    assert conclude(replace(trial, tied=20), None, None, False)[0] == "undecidable"
    assert conclude(replace(trial, better=5), None, None, False)[0] == "no-better-than-chance"
    assert conclude(replace(trial, better=4, tied=0), None, None, False)[0] == "supported"


def test_a_prediction_that_edges_cannot_move_is_not_judged_by_them(karate):
    weights = {name: 30 * one * (one.ndim > 1) for name, one in karate.run.weights.items()}
    certain = Predictor(replace(karate.run, weights=weights))
    found = judged(certain, Target("5"))
    assert not found.trial_of("edges").moves
    assert found.part == "nodes"
    assert conclude(found.trial_of("edges"), None, None, False)[0] == "undecidable"


def test_a_lone_node_is_undecidable_and_an_mlp_is_judged_by_its_features():
    graph = random_graph()
    lone = judged(Predictor(quick_run(graph, "gcn")), Target("n23"))
    assert lone.verdict == "undecidable"
    assert "Too few edges" in lone.sentence
    assert judged(Predictor(quick_run(graph, "mlp")), Target("n3")).part == "features"


def test_a_model_no_better_than_its_baseline_is_called_so(karate):
    def with_baseline(metric, own, theirs):
        baselines = (Baseline("majority", {metric: theirs}),)
        return replace(karate.run, test={metric: own}, baselines=baselines)

    assert "majority" in judged(Predictor(with_baseline("accuracy", 0.6, 0.6)), Target("2")).caveat
    assert weak_model(with_baseline("accuracy", 0.7, 0.6)) is None
    assert weak_model(with_baseline("rmse", 0.7, 0.6))


@pytest.mark.parametrize(
    ("graph", "task", "target"),
    [
        (relabelled(Numbers("size", np.arange(24.0) * 100)), None, Target("n3")),
        (
            relabelled(
                Vectors("tags", sparse.csr_array(np.eye(3)[np.arange(24) % 3]), tuple("pqr"))
            ),
            None,
            Target("n3"),
        ),
        (random_graph(edges=60), "link", Target(link=("n3", "n5"))),
        (random_graph(edges=60, directed=True), "cluster", Target("n3")),
        (random_collection(), None, Target(graph="g0")),
    ],
    ids=["regression", "multi-label", "link", "cluster", "graph"],
)
def test_every_kind_of_prediction_gets_curves_that_start_from_it(graph, task, target):
    predictor = Predictor(quick_run(graph, "gcn", task))
    explanation = explain(predictor, Question(target, "occlusion"))
    found = assess(predictor, explanation)
    assert found.trial_of("edges")
    for trial in found.trials:
        assert trial.deletion.explained[0] == pytest.approx(explanation.prediction, rel=1e-4)
        assert trial.insertion.explained[-1] == pytest.approx(explanation.prediction, rel=1e-4)
        assert np.isfinite(trial.gap)


def test_agreement_between_rankings():
    first, second = np.array([4.0, 3, 2, 1]), np.array([4.0, 1, 3, 2])
    assert [overlap(first, second, top) for top in (1, 2, 4)] == [1, 0.5, 1]
    assert rank_correlation(first, second) == pytest.approx(1 - 6 * 6 / (4 * 15))
    assert rank_correlation(first, np.ones(4)) == 0
