"""Inputs on which other tools fail, and the baselines."""

from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.graphs.record import Graph
from engine.graphs.table import Numbers, Vectors
from engine.tracing.attention import attention_layers
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.explain.cases import SINGLE, ask, cheaply, on_numbers, reweighted, trained
from tests.samples import labelled_table, quick_run, random_graph
from tests.training.graphs import with_label

OF_TARGETS = [explainer for explainer in EXPLAINERS if explainer.scored]


@cache
def three_hop_run():
    return quick_run(random_graph(), "gat", depth=3)


def on_edges(pairs, nodes):
    table = labelled_table(np.random.default_rng(0), np.arange(nodes) % 3)
    graph = Graph.build("small", map(str, range(nodes)), pairs, node_table=table)
    return Predictor(three_hop_run(), graph)


def all_scores(found):
    return np.r_[found.edge_scores, found.node_scores, found.feature_scores]


def test_a_five_cycle_has_one_row_for_each_edge_and_its_loop_apart():
    pairs = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (1, 1)]
    predictor = on_edges(pairs, 5)
    for explainer in OF_TARGETS:
        found = cheaply(predictor, explainer, target=Target("0"))
        assert found.edge_ends == tuple((str(source), str(target)) for source, target in pairs)
        if found.edge_directions is not None:
            np.testing.assert_allclose(found.edge_directions.sum(1), found.edge_scores, atol=1e-6)
            assert found.edge_directions[:2].all()
            assert found.edge_directions[5, 1] == 0


def test_saturated_logits_still_give_a_picture():
    predictor = reweighted(
        trained("gat"), lambda name, values: values * (40 if "lin" in name else 1)
    )
    for explainer in OF_TARGETS:
        found = cheaply(predictor, explainer)
        assert found.prediction > 1 - 1e-7
        assert np.isfinite(all_scores(found)).all()
        assert all_scores(found).any() or "Every score is zero" in found.notes[-1]
        assert all_scores(found).any() or explainer.family not in ("gradient", "decomposition")


def test_all_zero_features_say_so():
    run, table = trained("gat").run, SINGLE.node_table
    for encoder in run.encoding.node_columns:
        table = table.with_column(Numbers(encoder.column, np.full(SINGLE.node_count, encoder.mean)))
    predictor = Predictor(run, replace(SINGLE, node_table=table))
    for explainer in OF_TARGETS:
        found = cheaply(predictor, explainer)
        assert np.isfinite(all_scores(found)).all()
        assert any("Every feature within reach is zero" in note for note in found.notes)


def test_a_lone_node_says_that_it_has_no_edges():
    for explainer in OF_TARGETS:
        found = cheaply(on_edges([], 1), explainer, target=Target("0"))
        assert found.node_ids == ("0",)
        assert any("No edge leads" in note for note in found.notes)


def test_numbers_several_labels_and_directed_graphs():
    labels = Vectors("tags", sparse.csr_array(np.eye(3)[np.arange(12) % 3]), ("p", "q", "r"))
    for predictor in (
        on_numbers("gat"),
        on_numbers("gat", "edge"),
        on_numbers("gat", "graph"),
        Predictor(quick_run(with_label(SINGLE, "node", labels), "gat")),
        Predictor(quick_run(random_graph(2, directed=True, weighted=True), "gat")),
    ):
        for explainer in EXPLAINERS:
            found = cheaply(predictor, explainer)
            assert np.isfinite(all_scores(found)).all()
            if explainer.scored:
                assert np.isclose(predictor.predict(found.question.target), found.prediction).any()


@pytest.mark.parametrize("method", ["subgraphx", "occlusion", "shapley", "counterfactual"])
def test_a_hub_gives_progress_and_a_result_marked_as_partial(method):
    shares = []
    question = Question(Target("0"), method, options=(("budget", 200),))
    found = explain(on_edges([*nx.star_graph(300).edges], 301), question, shares.append)
    assert found.partial
    assert found.edge_scores.any()
    assert shares == sorted(shares)
    assert len(set(shares)) > 2
    assert shares[-1] == 1


def test_distance_and_attention():
    predictor = on_edges([(0, 1), (1, 2), (2, 3), (0, 4)], 5)
    found = ask(predictor, "distance", Target("0"))
    assert list(found.node_scores) == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4, 1 / 2])
    rolled = np.eye(5)[0]
    for layer in reversed(
        attention_layers(predictor, predictor.field_round(predictor.graph, np.arange(5)))
    ):
        matrix = np.zeros((5, 5))
        matrix[layer.targets, layer.sources] = layer.weights.mean(axis=1)
        rolled = rolled @ matrix
    np.testing.assert_allclose(
        ask(predictor, "attention", Target("0")).node_scores, rolled, atol=1e-6
    )
