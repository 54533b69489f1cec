"""Nothing that is held out reaches the weights."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Numbers, Table, Vectors
from engine.training.predictor import Predictor
from engine.training.task import TASKS
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, same_weights, with_label

BLOCKS = blocks()


def label_of(kind, values):
    if kind == "classes":
        return Categories("y", values, ("p", "q", "r"))
    if kind == "numbers":
        return Numbers("y", 10.0 * values)
    return Vectors("y", sparse.csr_array(np.eye(3)[values]), ("p", "q", "r"))


def with_features_changed(graph, nodes):
    table = graph.node_table
    for column in table.feature_columns:
        table = table.with_column(Numbers(column.name, column.values + 100 * nodes))
    return replace(graph, node_table=table)


@pytest.mark.parametrize("kind", ["classes", "numbers", "several"])
@pytest.mark.parametrize(
    ("task", "model", "options"),
    [
        ("node", "gcn", {}),
        ("node", "gcn", {"folds": 4, "fold": 2}),
        ("node", "sage", {"sampler": "random-walk", "batch_nodes": 16}),
        ("node", "dgi", {"embedding_width": 8}),
        ("edge", "mpnn", {}),
        ("edge", "gcn", {"line_graph": True}),
        ("graph", "gin", {}),
    ],
)
def test_changing_the_test_labels_changes_no_weight(task, model, options, kind):
    graph = random_collection() if task == "graph" else BLOCKS
    values = np.arange(len(TASKS[task].label(graph))) % 3
    first = quick_run(with_label(graph, task, label_of(kind, values)), model, task, **options)
    changed = label_of(kind, np.where(first.split == Part.TEST, (values + 1) % 3, values))
    second = quick_run(with_label(graph, task, changed), model, task, **options)
    assert same_weights(first, second)
    assert first.history == second.history
    assert first.test


def test_consistency_reads_no_test_label():
    first = quick_run(BLOCKS, "gcn", consistency=1)
    codes = (np.arange(60) + (first.split == Part.TEST)) % 3
    changed = with_label(BLOCKS, "node", label_of("classes", codes))
    assert same_weights(first, quick_run(changed, "gcn", consistency=1))


def test_test_rows_do_not_move_the_scaling():
    first = quick_run(BLOCKS, "gcn", "node")
    changed = with_features_changed(BLOCKS, first.split == Part.TEST)
    assert quick_run(changed, "gcn", "node").encoding == first.encoding


@pytest.mark.parametrize("model", ["gcn", "dgi"])
def test_unseen_nodes_and_their_edges_change_no_weight(model):
    options = {"inductive": True, "derived_features": "degree"}
    first = quick_run(BLOCKS, model, "node", **options)
    tested = first.split == Part.TEST
    changed = with_features_changed(BLOCKS, tested)
    changed = changed.take_edges(np.flatnonzero(~tested[BLOCKS.edges].any(axis=0)))
    second = quick_run(changed, model, "node", **options)
    assert same_weights(first, second, "" if model == "gcn" else "encoder")
    assert not np.allclose(first.predictions[tested], second.predictions[tested])


@pytest.mark.parametrize("model", ["deepwalk", "dgi", "gcn"])
def test_labels_never_touch_the_embeddings(model):
    bare = replace(BLOCKS, node_table=replace(BLOCKS.node_table, label=None))
    first, second = (quick_run(one, model, "cluster", epochs=2) for one in (BLOCKS, bare))
    assert same_weights(first, second, "encoder")
    assert list(second.test) == ["modularity"]


@pytest.mark.parametrize("held_as", ["types", "weights", "copies"])
def test_an_edges_label_is_no_input(held_as):
    def labelled(codes):
        types, weights = Categories("type", codes, ("p", "q", "r")), codes + 1.0
        if held_as == "copies":
            columns = (replace(types, name="y"), Numbers("again", weights))
            table = Table(columns, ("again",), "y")
            return replace(BLOCKS, edge_table=table, edge_types=types, weights=weights)
        held = {"edge_types": types} if held_as == "types" else {"weights": weights}
        return replace(BLOCKS, edge_table=Table(), **held)

    codes = np.random.default_rng(0).integers(3, size=BLOCKS.edge_count)
    for model in ("graphnet", "gcn"):
        run = quick_run(labelled(codes), model, "edge")
        relabelled = Predictor(run, labelled((codes + 1) % 3))
        np.testing.assert_allclose(relabelled.predict_all(), run.predictions, atol=1e-6)


@pytest.mark.parametrize("directed", [False, True])
def test_held_out_links_are_absent_with_all_their_copies(directed):
    pairs = np.vstack([BLOCKS.edges.T, BLOCKS.edges.T[:, ::-1], BLOCKS.edges.T])
    graph = Graph.build("thrice", BLOCKS.node_ids, pairs, directed=directed)
    run = quick_run(graph, "vgae", derived_features="degree")
    parts = run.split.reshape(3, -1)
    assert (parts == parts[0]).all()
    assert (run.split == Part.TEST).any()
    seen = np.flatnonzero(run.split == Part.TRAIN)
    without = Predictor(run, graph.take_edges(seen))
    np.testing.assert_array_equal(without.embeddings(), Predictor(run).embeddings())
    np.testing.assert_allclose(without.predict_all(), run.predictions[seen], atol=1e-6)


def test_training_on_links_is_as_if_the_held_out_ones_never_existed():
    options = {"derived_features": "degree", "validation_share": 0}
    run = quick_run(BLOCKS, "gae", **options)
    rest = BLOCKS.take_edges(np.flatnonzero(run.split == Part.TRAIN))
    assert same_weights(run, quick_run(rest, "gae", test_share=0, **options))
