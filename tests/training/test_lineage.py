"""A run knows its nodes through renames, and does not take a new node for a deleted one."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from engine.errors import UserError
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import AddEdge, AddNode, DeleteNodes, RenameNode, apply_edits
from engine.graphs.table import Categories
from engine.graphs.transforms import TRANSFORMS
from engine.training.predictor import Predictor, transfer
from engine.workspace import archive
from engine.workspace.applied import AppliedRun
from tests.samples import quick_run

CLUB = load_dataset("karate")
SWAP = [RenameNode("0", "spare"), RenameNode("33", "0"), RenameNode("spare", "33")]
RUNS = [("gcn", "node", {}), ("gcn", "link", {"derived_features": "degree"})]


@pytest.mark.parametrize(("model", "task", "options"), RUNS)
def test_renaming_changes_no_prediction(model, task, options):
    run, rng = quick_run(CLUB, model, task, **options), np.random.default_rng(0)
    graph = apply_edits(CLUB, SWAP)
    for _ in range(60):
        free = sorted({*CLUB.node_ids, "Ada", "Ben"} - set(graph.node_ids))
        graph = RenameNode(str(rng.choice(graph.node_ids)), str(rng.choice(free))).apply(graph)
    reopened = archive.load(archive.to_bytes(graph), "renamed")
    np.testing.assert_allclose(transfer(run, reopened).predict_all(), run.predictions, atol=1e-5)


def test_a_run_follows_a_rename_that_is_undone_after_training():
    run = quick_run(apply_edits(CLUB, SWAP), "gcn", "node")
    np.testing.assert_allclose(Predictor(run, CLUB).predict_all(), run.predictions, atol=1e-5)


def test_a_drawing_that_comes_back_from_a_file_is_matched_by_its_ids():
    drawn = apply_edits(CLUB, [RenameNode("8", "Ada"), AddNode("Ben"), AddEdge("Ada", "Ben")])
    run, from_file = quick_run(drawn, "gcn", "node"), replace(drawn, node_origins=())
    np.testing.assert_allclose(transfer(run, from_file).predict_all(), run.predictions, atol=1e-5)


@pytest.mark.parametrize("freeing", [DeleteNodes(["33"]), RenameNode("33", "Ada")])
def test_a_new_node_with_a_used_id_is_predicted_as_any_new_node(freeing):
    run = quick_run(CLUB, "gcn", "node")
    reused, fresh = (apply_edits(CLUB, [freeing, AddNode(new)]) for new in ("33", "new"))
    np.testing.assert_array_equal(*(Predictor(run, one).predict_all() for one in (reused, fresh)))


def test_a_node_drawn_again_after_an_undo_is_another_node():
    first, second = (AddNode("Ada", 0, 0).apply(CLUB) for _ in range(2))
    assert AppliedRun(quick_run(first, "gcn", "node"), second).is_edited


def test_markers_pass_neither_to_a_line_graph_nor_back_from_it():
    lined = TRANSFORMS["line-graph"].apply(CLUB)
    for trained_on, other in permutations((CLUB, lined)):
        with pytest.raises(UserError, match="none of those nodes"):
            AppliedRun(quick_run(trained_on, "gcn", "link"), other).predictor.predict_all()
    again = TRANSFORMS["line-graph"].apply(CLUB)
    assert not AppliedRun(quick_run(lined, "gcn", "link"), again).is_edited


def test_a_model_is_not_set_against_a_label_that_it_did_not_learn():
    table = CLUB.node_table.with_column(Categories.from_texts("side", ["a", "b"] * 17))
    relabelled = replace(CLUB, node_table=replace(table, label="side"))
    assert "the label is now 'side'" in AppliedRun(quick_run(CLUB, "gcn"), relabelled).misfit
