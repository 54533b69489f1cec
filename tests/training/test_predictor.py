from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from engine.errors import UserError
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.graphs.edits import AddEdge, AddNode, DeleteEdges, DeleteNodes, apply_edits
from engine.graphs.record import Graph, Part
from engine.graphs.table import Table
from engine.tracing.trace import trace_node
from engine.training import missing_links
from engine.training.predictor import Predictor, transfer
from engine.training.target import Target
from tests.samples import quick_run, random_graph
from tests.training.graphs import blocks

BLOCKS = blocks()
RUNS = [
    ("gcn", "node", {}),
    ("gcn", "edge", {}),
    ("mlp", "edge", {}),
    ("gcn", "edge", {"line_graph": True}),
    ("vgae", "link", {"derived_features": "degree"}),
    ("gcn", "cluster", {}),
    ("deepwalk", "node", {"epochs": 1}),
]


def targets(graph, item):
    """By row, leaving out all but the first of parallel edges."""
    if item == "node":
        return {row: Target(node) for row, node in enumerate(graph.node_ids)}
    links = [(graph.node_ids[source], graph.node_ids[target]) for source, target in graph.edges.T]
    return {int(graph.edge_rows(*link).min()): Target(link=link) for link in links}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("model", "task", "options"), RUNS)
def test_an_edited_graph_gets_the_same_predictions_whole_and_one_by_one(
    model, task, options, directed
):
    graph = random_graph(5, directed=directed, weighted=True)
    run = quick_run(graph, model, task, **options)
    edits = [DeleteNodes(("n2",)), AddNode("new", 0, 0), AddEdge("new", "n5"), AddNode("far", 1, 1)]
    predictor = Predictor(run, apply_edits(graph, edits))
    whole = predictor.predict_all()
    assert len(whole) == getattr(predictor.graph, f"{predictor.task.item}_count")
    for row, target in targets(predictor.graph, predictor.task.item).items():
        np.testing.assert_allclose(predictor.predict(target), whole[row], atol=1e-5)


@pytest.mark.parametrize("nodes", ["", "a"])
@pytest.mark.parametrize(("model", "task", "options"), RUNS)
def test_a_graph_can_be_edited_down_to_nothing(model, task, options, nodes):
    run = quick_run(BLOCKS, model, task, **options)
    predictor = Predictor(run, BLOCKS.take_nodes(np.arange(len(nodes))))
    rows = len(nodes) if predictor.task.item == "node" else 0
    assert predictor.predict_all().shape == (rows, len(run.objective.names))


def test_held_out_links_stay_hidden_after_an_edit():
    run = quick_run(BLOCKS, "gae")
    tested, trained = (np.flatnonzero(run.split == part)[0] for part in (Part.TEST, Part.TRAIN))
    for row, matters in ((tested, False), (trained, True)):
        edited = Predictor(run, DeleteEdges((int(row),)).apply(BLOCKS))
        assert np.allclose(edited.embeddings(), Predictor(run).embeddings()) != matters


def test_the_likeliest_links_are_those_of_a_brute_force_search(monkeypatch):
    monkeypatch.setattr(missing_links, "_SCORES_AT_ONCE", 100)
    graph = random_graph(directed=True)
    predictor = Predictor(quick_run(graph, "gae", epochs=20))
    free = [
        pair
        for pair in combinations(graph.node_ids, 2)
        if len(graph.edge_rows(*pair)) + len(graph.edge_rows(*pair[::-1])) == 0
    ]
    chance = {frozenset(pair): predictor.predict(Target(link=pair))[1] for pair in free}
    found = missing_links.likeliest_links(predictor, 10)
    best = sorted(chance.values(), reverse=True)[:10]
    assert [link.probability for link in found] == pytest.approx(best, abs=1e-5)
    assert [chance[frozenset((one.source, one.target))] for one in found] == pytest.approx(
        best, abs=1e-5
    )
    assert len(missing_links.likeliest_links(predictor, 1000)) == len(free)


@pytest.mark.parametrize(
    ("task", "options"), [("link", {}), ("edge", {}), ("edge", {"line_graph": True})]
)
def test_a_pair_is_explained_by_the_users_own_edges(task, options):
    predictor = Predictor(quick_run(BLOCKS, "gcn", task, **options))
    target = Target(link=("n0", "n1")) if task == "link" else targets(BLOCKS, "edge")[0]
    found = explain(predictor, Question(target, "integrated-gradients"))
    assert found.prediction == pytest.approx(predictor.predict(target).max(), abs=1e-5)
    assert np.ptp(found.edge_scores) > 0
    if task == "link":
        assert (predictor.run.split[found.edge_rows] == Part.TRAIN).all()


def test_a_lookup_table_says_that_it_passes_no_messages():
    with pytest.raises(UserError, match="passes no messages"):
        trace_node(Predictor(quick_run(BLOCKS, "deepwalk", epochs=1)), Target("n0"))


@pytest.mark.parametrize(
    ("task", "target", "cause"),
    [
        ("edge", Target(link=("n0", "n0")), "No edge leads"),
        ("link", Target("n0"), "pairs of nodes"),
        ("link", Target(link=("n0", "nobody")), "no node 'nobody'"),
        ("cluster", Target(link=("n0", "n1")), "predicts nodes"),
    ],
)
def test_a_target_of_the_wrong_kind_is_explained(task, target, cause):
    with pytest.raises(UserError, match=cause):
        Predictor(quick_run(BLOCKS, "gcn", task)).predict(target)


def test_a_model_applies_to_a_new_graph_or_says_why_not():
    run, other = quick_run(BLOCKS, "gcn", epochs=30), blocks(seed=1, nodes=90)
    assert (transfer(run, other).predict_all().argmax(axis=1) == np.arange(90) % 3).mean() > 0.9
    with pytest.raises(UserError, match="'x0', which this graph lacks"):
        transfer(run, replace(other, node_table=Table()))
    with pytest.raises(UserError, match="knows nothing of another"):
        transfer(quick_run(BLOCKS, "deepwalk", epochs=1), Graph.build("new", "ab", [(0, 1)]))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("model", ["gcn", "gat", "cheb"])
def test_a_large_graph_is_encoded_round_the_target_alone_to_the_same_effect(
    model, directed, monkeypatch
):
    graph = random_graph(3, nodes=60, edges=70, directed=directed, weighted=True)
    run = quick_run(graph, model, derived_features="degree")
    questions = [Question(Target(node), "occlusion") for node in graph.node_ids[::6]]
    expected = [explain(Predictor(run), question) for question in questions]
    monkeypatch.setattr("engine.training.predictor.WHOLE_UP_TO_EDGES", 0)
    monkeypatch.setattr(Predictor, "_inputs", None)
    predictor = Predictor(run)
    for row, target in targets(graph, "node").items():
        np.testing.assert_allclose(predictor.predict(target), run.predictions[row], atol=1e-5)
    for question, whole in zip(questions, expected, strict=True):
        local = explain(predictor, question)
        assert (local.edge_ends, local.node_ids) == (whole.edge_ends, whole.node_ids)
        np.testing.assert_allclose(local.edge_scores, whole.edge_scores, atol=1e-5)
