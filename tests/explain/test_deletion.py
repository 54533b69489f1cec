"""Batched deletion against fresh predictions on edited graphs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

from engine.explain.deletion import deletable, outputs_keeping
from engine.graphs.table import Numbers, Vectors
from engine.models.declaration import ARCHITECTURES
from engine.models.sparse import SparseMatrix
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.explain.cases import ask, probe_of, target_of, trained, without_edges
from tests.samples import quick_run, random_graph


def check_deletions(predictor, target):
    probe = probe_of(predictor, target)
    kept = torch.tensor(np.random.default_rng(0).random((3, len(probe.edge_rows))) < 0.6)
    kept[0] = False
    batched = probe.objective.interpret(outputs_keeping(probe, kept).numpy())
    for mask, found in zip(kept, batched, strict=True):
        fresh = without_edges(predictor, target, probe.edge_rows[~mask & deletable(probe)])
        np.testing.assert_allclose(found, fresh, atol=1e-5)


@pytest.mark.parametrize("model", list(ARCHITECTURES), ids=lambda model: model.name)
def test_every_model_responds_as_on_the_edited_graph(model):
    for task in sorted(model.tasks - {"cluster"}):
        if not (predictor := trained(model.name, task, epochs=1)).is_lookup:
            check_deletions(predictor, target_of(predictor))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("node", {}),
        ("node", {"derived_features": "degree"}),
        ("link", {"derived_features": "degree"}),
        ("edge", {"line_graph": True}),
    ],
)
def test_loops_parallel_edges_weights_and_degree_features(task, options, directed):
    graph = random_graph(3, directed=directed, weighted=True)
    predictor = Predictor(quick_run(graph, "gcn", task, epochs=1, **options))
    for pair in graph.edges[:, [0, 9, -1]].T:
        ends = tuple(graph.node_ids[end] for end in pair)
        check_deletions(predictor, Target(ends[1]) if task == "node" else Target(link=ends))


def test_sparse_words_with_degree_features():
    graph, rng = random_graph(4), np.random.default_rng(0)
    counts = sparse.csr_array((rng.random((graph.node_count, 100)) < 0.04).astype(float))
    table = graph.node_table.with_column(Vectors("words", counts, tuple(map(str, range(100)))))
    graph = replace(graph, node_table=replace(table, features=("words",)))
    predictor = Predictor(quick_run(graph, "gin", derived_features="degree"))
    target = Target(graph.node_ids[graph.degrees.argmax()])
    probe = probe_of(predictor, target)
    assert isinstance(probe.field.inputs.features, SparseMatrix)
    check_deletions(predictor, target)
    kept = torch.tensor(rng.random((3, len(probe.features))) < 0.5)
    scaled = probe.scaled_outputs(entries=kept[:, probe.feature_of_entry].float())
    np.testing.assert_allclose(outputs_keeping(probe, features=kept), scaled, atol=1e-5)


def test_blanked_nodes_and_features_are_zero_to_the_model():
    predictor = trained("gcn")
    probe, table = probe_of(predictor), predictor.graph.node_table
    nodes, features = (
        torch.ones(1, len(part), dtype=bool) for part in (probe.node_rows, probe.features)
    )
    nodes[0, 1] = features[0, 2] = False
    for index, encoder in enumerate(predictor.run.encoding.node_columns):
        values = table.column(encoder.column).values.copy()
        values[slice(None) if index == 2 else int(probe.node_rows[1])] = encoder.mean
        table = table.with_column(Numbers(encoder.column, values))
    fresh = Predictor(predictor.run, replace(predictor.graph, node_table=table))
    found = outputs_keeping(probe, nodes=nodes, features=features)[0].softmax(dim=0)
    np.testing.assert_allclose(found, fresh.predict(target_of(predictor)), atol=1e-5)


def test_global_models_respond_to_a_deletion_and_an_mlp_says_that_it_ignores_edges():
    for model in ("lanczos", "cgnn"):
        assert np.abs(ask(trained(model, "node", epochs=1), "occlusion").edge_scores).max() > 1e-4
    found = ask(trained("mlp", "node", epochs=1), "occlusion")
    assert len(found.edge_scores) == 0
    assert any("ignores edges" in note for note in found.notes)
