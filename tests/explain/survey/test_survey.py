from dataclasses import replace

import numpy as np
import pytest

from engine.explain.explain import explain
from engine.explain.result import Question
from engine.explain.survey.drivers import Sighting, drivers, sight
from engine.explain.survey.leaderboard import attempts, leaderboard_targets, standings
from engine.graphs.datasets import load_dataset
from engine.graphs.generators.motifs import IN_MOTIF
from engine.graphs.record import Graph
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_collection


@pytest.fixture(scope="module")
def houses():
    return Predictor(quick_run(load_dataset("ba-shapes"), "gin"))


def test_targets_lie_in_motifs_and_the_auc_counts_pairs_of_edges(houses):
    targets = leaderboard_targets(houses, 4)
    assert all(int(target.node) >= 300 for target in targets)
    planted = houses.graph.edge_table.column(IN_MOTIF).values > 0
    aucs = []
    for target in targets:
        found = explain(houses, Question(target, "distance"))
        inside = planted[found.edge_rows]
        differences = found.edge_scores[inside, None] - found.edge_scores[~inside]
        aucs.append((np.sign(differences).mean() + 1) / 2)
    (row,) = standings(attempts(houses, "distance", targets))
    assert (row.targets, row.auc) == (4, pytest.approx(np.mean(aucs)))


def test_the_best_method_leads_and_one_that_cannot_run_says_why():
    predictor = Predictor(quick_run(load_dataset("karate"), "gcn", epochs=60))
    targets = leaderboard_targets(predictor, 8)
    methods = ("attention", "random", "occlusion")
    rows = standings([one for name in methods for one in attempts(predictor, name, targets)])
    assert [row.method for row in rows] == ["occlusion", "random", "attention"]
    assert np.isnan(rows[0].auc)
    assert "attention" in rows[-1].failure
    assert rows[-1].targets == 0


def test_motifs_that_are_alike_count_together_and_absent_features_count_as_zero():
    path = Graph.build("path", "abcd", [(0, 1), (1, 2), (2, 3)])
    same_path = Graph.build("path", "wxyz", [(2, 0), (3, 1), (0, 3)])
    star = Graph.build("star", "abcd", [(0, 1), (0, 2), (0, 3)])
    first = Sighting(Target("1"), "yes", {"word": 3.0}, star)
    others = [replace(first, features={"other": -3.0}, motif=one) for one in (path, same_path)]
    yes, no = drivers([replace(first, class_name="no", motif=None), first, *others])
    assert yes.features == (("other", -2.0), ("word", 1.0))
    assert [(motif.example.name, motif.count) for motif in yes.motifs] == [("path", 2), ("star", 1)]
    assert (no.targets, no.motifs) == (1, ())


def test_a_motif_is_connected_and_holds_the_strongest_edge():
    predictor = Predictor(quick_run(random_collection(), "gin", epochs=15))
    target = Target(graph="g1")
    (sighting,) = sight(predictor, [target], 3)
    found = explain(predictor, Question(target, "integrated-gradients"))
    strongest = target.holder(predictor.graph).edge_ids[found.edge_rows[found.edge_scores.argmax()]]
    assert strongest in sighting.motif.edge_ids
    assert sighting.motif.edge_count == sighting.motif.node_count - 1 <= 3
