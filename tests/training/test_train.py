import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from engine.errors import UserError
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Numbers, Table, Vectors
from engine.models.declaration import ARCHITECTURES
from engine.training.options import DataOptions
from engine.training.run import FEATURES_ONLY
from engine.training.settings import choose_settings, default_task, training_option_names
from engine.training.train import features_only_settings, train, train_with_baselines
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, same_weights, with_label

BLOCKS = blocks()
BARE = replace(BLOCKS, node_table=Table(), edge_table=Table())
TRIANGLES = Graph.build("triangles", "abcdef", [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)])
PAIRS = [
    ("gcn", "node"),
    ("gcn", "edge"),
    ("vgae", "link"),
    ("sage", "cluster"),
    ("node2vec", "cluster"),
    ("dgi", "node"),
]


def painted(graph, codes):
    return with_label(graph, "node", Categories("y", np.array(codes), ("p", "q")))


@pytest.mark.parametrize(("model", "task"), PAIRS)
def test_one_seed_gives_one_result_whether_or_not_anyone_watches(model, task):
    settings = choose_settings(BLOCKS, model, task, 1, {"epochs": 2, "drop_edge": 0.2})
    reports = []
    first, again = train(BLOCKS, settings, "cpu"), train(BLOCKS, settings, "cpu", reports.append)
    assert same_weights(first, again)
    assert first.test == again.test
    assert reports[-1].predictions.shape == first.predictions.shape
    assert not same_weights(first, train(BLOCKS, replace(settings, seed=2), "cpu"))


def test_a_long_epoch_reports_its_steps_before_it_ends(monkeypatch):
    monkeypatch.setattr("engine.training.reporter.LONGEST_SILENCE_SECONDS", 0)
    changes = {"epochs": 2, "sampler": "fan-out", "batch_nodes": 8}
    reports = []
    run = train(BLOCKS, choose_settings(BLOCKS, "gcn", changes=changes), "cpu", reports.append)
    batches = -(-np.count_nonzero(run.split == Part.TRAIN) // 8)
    assert [one.steps for one in reports if not one.history] == list(range(1, batches + 1))
    assert reports[1].status == "0 of at most 2 epochs done, step 2"
    assert (reports[-1].steps, reports[-1].history) == (2 * batches, run.history)
    assert [one.is_scoring for one in reports[-2:]] == [False, True]


def test_the_best_epoch_is_kept_and_patience_ends_training():
    noisy = painted(BLOCKS, np.random.default_rng(0).integers(2, size=60))
    run = quick_run(noisy, "mlp", epochs=200, patience=5)
    assert run.best_epoch == np.argmin([epoch.validation_loss for epoch in run.history]) + 1
    assert len(run.history) == run.best_epoch + 5
    assert same_weights(run, quick_run(noisy, "mlp", epochs=run.best_epoch))


@pytest.mark.parametrize("task", ["node", "edge"])
def test_regression_answers_in_the_labels_own_unit(task):
    table = getattr(BLOCKS, f"{task}_table")
    hint = table.feature_columns[0].values
    values = 1000 + 50 * hint + np.random.default_rng(0).normal(0, 5, len(hint))
    run = quick_run(with_label(BLOCKS, task, Numbers("y", values)), "mlp", task, epochs=60)
    assert run.test["rmse"] < run.baselines[0].test["rmse"] / 2


def test_several_labels_for_the_nodes_of_unseen_graphs():
    graph = random_collection()
    signs = np.column_stack([column.values > 0 for column in graph.node_table.feature_columns])
    graph = with_label(graph, "node", Vectors("y", sparse.csr_array(signs * 1.0), tuple("vwxyz")))
    run = quick_run(graph, "sage", epochs=15, batch_size=4)
    assert len(set(zip(graph.members.of_node, run.split, strict=True))) == graph.graph_count
    assert run.test["micro_f1"] > run.baselines[0].test["micro_f1"] + 0.1
    published = np.repeat([Part.TRAIN, Part.VALIDATION, Part.TEST], 10)
    run = quick_run(replace(graph, split=published), "sage")
    np.testing.assert_array_equal(run.split, published[graph.members.of_node])


@pytest.mark.parametrize(("model", "task"), PAIRS)
def test_baselines_share_the_split_and_the_metrics(model, task):
    changes = {"epochs": 2, "folds": 3, "fold": 2, "split_seed": 7}
    settings = choose_settings(BLOCKS, model, task, changes=changes)
    run = train_with_baselines(BLOCKS, settings, "cpu")
    assert len(run.baselines) == 2
    assert FEATURES_ONLY in [baseline.name for baseline in run.baselines]
    assert all(baseline.test.keys() == run.test.keys() for baseline in run.baselines)
    rival = features_only_settings(BLOCKS, settings).options
    assert DataOptions.picked_from(rival) == DataOptions.picked_from(settings.options)


@pytest.mark.parametrize("loss", ["softmax", "contrastive"])
def test_walks_find_the_blocks_and_their_number(loss):
    run = quick_run(BARE, "deepwalk", epochs=5, walk_loss=loss)
    assert len(set(zip(np.arange(60) % 3, run.predictions.argmax(axis=1), strict=True))) == 3
    assert len(run.objective.names) == 3


@pytest.mark.parametrize(
    ("graph", "model", "expected"),
    [
        (BLOCKS, "gcn", "node"),
        (BLOCKS, "vgae", "link"),
        (BLOCKS, "deepwalk", "cluster"),
        (random_collection(), "gcn", "graph"),
        (BARE, "gcn", "link"),
        (replace(BARE, edge_types=BLOCKS.edge_table.label_column), "gcn", "edge"),
        (replace(BARE, node_table=replace(BLOCKS.node_table, label=None)), "gcn", "node"),
    ],
)
def test_the_default_task_follows_from_the_data(graph, model, expected):
    assert default_task(graph, ARCHITECTURES[model]).name == expected


def test_forms_get_only_the_options_that_apply():
    node, cluster = (training_option_names(BLOCKS, "gcn", task) for task in ("node", "cluster"))
    assert set(node) - set(cluster) == {"consistency", "inductive", "patience", "keep_best"}
    assert set(cluster) - set(node) == {"embedding_width", "clusters"}


@pytest.mark.parametrize(
    ("graph", "task", "cause"),
    [
        (BARE, "node", "no label"),
        (BARE, "edge", "no label"),
        (painted(TRIANGLES, [0] * 6), "node", "one class only"),
        (painted(TRIANGLES, [-1] * 6), "node", "is empty"),
        (painted(Graph.build("lone", "a", []), [0]), "node", "one class only"),
        (Graph.build("lone", "a", []), "cluster", "Draw some"),
        (Graph.build("apart", "abc", []), "link", "no edges"),
        (Graph.build("full", "ab", [(0, 1)]), "link", "already joined"),
        (random_collection(), "link", "single graph"),
        (BLOCKS, "graph", "needs a collection"),
    ],
)
def test_hopeless_data_is_refused_with_its_cause(graph, task, cause):
    with pytest.raises(UserError, match=cause):
        quick_run(graph, "gcn", task)


@pytest.mark.parametrize(("model", "task"), PAIRS)
def test_a_wild_learning_rate_gives_numbers_or_a_reason(model, task):
    try:
        outcome = np.isfinite(quick_run(BLOCKS, model, task, learning_rate=1000).predictions).all()
    except UserError as error:
        outcome = "learning rate (now 1000)" in str(error)
    assert outcome


@pytest.mark.parametrize(("model", "task"), PAIRS)
@pytest.mark.parametrize("oddity", ["zero features", "three nodes"])
def test_odd_graphs_give_finite_numbers(model, task, oddity):
    table = BLOCKS.node_table
    graph = replace(
        BLOCKS, node_table=replace(table.with_column(Numbers("z", np.zeros(60))), features=("z",))
    )
    if oddity == "three nodes":
        graph = painted(
            Graph.build("path", "abc", [(0, 1), (1, 2)], weights=np.arange(2.0)), [0, 1, 1]
        )
    run = train_with_baselines(graph, choose_settings(graph, model, task, changes={"epochs": 2}))
    assert np.isfinite([*run.predictions.ravel(), *run.train.values(), *run.test.values()]).all()


def test_nodes_can_be_labelled_with_no_edges():
    assert quick_run(BLOCKS.take_edges(np.arange(0)), "gcn", epochs=30).train["accuracy"] > 0.8


@pytest.mark.parametrize("model", ["gcn", "deepwalk"])
def test_two_labelled_nodes_label_their_triangles(model):
    run = quick_run(painted(TRIANGLES, [0, -1, -1, 1, -1, -1]), model, "node", epochs=20)
    assert run.predictions.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1]
    assert run.test == {}
    assert any("no test score" in note for note in run.notes)


def test_training_and_tracing_need_no_interface_or_chemistry():
    script = """
import sys
sys.modules.update(dict.fromkeys(["streamlit", "captum", "rdkit"]))
from dataclasses import replace
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_collection
run = quick_run(replace(random_collection(), molecular=True), "gcn", split="scaffold")
assert trace_node(Predictor(run), Target("1", graph="g0")).layers
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
