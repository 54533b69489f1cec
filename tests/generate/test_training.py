from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from engine.errors import UserError
from engine.generate.completion import complete
from engine.generate.examples import examples_of
from engine.generate.mmd import discrepancy
from engine.generate.result import Recipe
from engine.generate.train import train_generator
from engine.graphs.datasets import load_dataset
from engine.graphs.record import Graph
from tests.generate.shapes import collection_of, molecules, network_of, rings

MODELS = ("graphrnn", "graphvae")


def drawn(trained):
    return [one.shape.links.tolist() for one in trained.samples]


def test_a_short_graphrnn_beats_the_baseline_on_community_small():
    recipe = Recipe.of("graphrnn", 0, {"steps": 100, "batch_size": 16})
    trained = train_generator(load_dataset("community-small"), recipe, "cpu")
    ours, chance = trained.scores.generated, trained.scores.random_baseline
    assert ours.degree < chance.degree
    assert ours.clustering < chance.clustering / 2
    assert ours == discrepancy([one.shape for one in trained.samples], trained.examples.test)
    assert all(nx.is_connected(network_of(one.shape)) for one in trained.samples)


def test_graphvae_reconstructs_graphs_whatever_their_node_order():
    kinds = [nx.star_graph(5), nx.complete_graph(4)]
    recipe = Recipe.of("graphvae", 0, {"steps": 100, "batch_size": 8, "kl_weight": 0.1})
    trained = train_generator(collection_of(kinds * 8), recipe, "cpu")
    shapes, rng = trained.examples.train, np.random.default_rng(0)
    codes = trained.network.encode([one.take(rng.permutation(one.size)) for one in shapes])
    np.testing.assert_allclose(codes, trained.network.encode(shapes), atol=1e-4)
    for shape, (_, sample) in zip(shapes, trained.network.decode(codes), strict=True):
        assert nx.is_isomorphic(network_of(shape), network_of(sample.shape))


@pytest.mark.parametrize("model", MODELS)
def test_the_seed_alone_fixes_the_result(briefly_trained, model):
    first, reports = briefly_trained(model), []
    watched = train_generator(rings(), first.recipe, "cpu", reports.append)
    assert (drawn(watched), watched.scores) == (drawn(first), first.scores)
    assert [one.share for one in reports] == [0.25, 0.5, 0.75, 1]
    assert reports[-1].history == first.history
    assert first.best_step == min(first.history, key=lambda one: one.validation_loss).step
    other = train_generator(rings(), replace(first.recipe, seed=1), "cpu")
    assert other.history != first.history


@pytest.mark.parametrize("model", MODELS)
def test_held_out_graphs_have_no_say_in_the_samples(briefly_trained, model):
    first = briefly_trained(model)
    held_out = np.random.default_rng(0).permutation(20)[:4]
    networks = [
        nx.complete_graph(12) if row in held_out else nx.cycle_graph(5 + row % 3)
        for row in range(20)
    ]
    second = train_generator(collection_of(networks), first.recipe, "cpu")
    assert {one.size for one in second.examples.test} == {12}
    assert (drawn(second), second.history) == (drawn(first), first.history)


@pytest.mark.parametrize("molecular", [False, True])
def test_a_completion_keeps_the_drawing_exactly(briefly_trained, molecular):
    trained = briefly_trained("graphrnn", molecular)
    drawing = Graph.build("", ["x", "5", "lone", "y"], [(0, 1), (1, 3)])
    completions = complete(trained, drawing, 12, seed=0)
    assert any(one.graph.node_count > 4 for one in completions)
    for graph in (one.graph for one in completions):
        assert len(set(graph.node_ids)) == graph.node_count <= trained.outline.most_nodes
        pairs = {frozenset(graph.node_ids[end] for end in pair) for pair in graph.edges.T}
        among = {pair for pair in pairs if pair <= set(drawing.node_ids)}
        assert among == {frozenset({"x", "5"}), frozenset({"5", "y"})}


def test_a_drawing_that_cannot_be_completed_is_refused(briefly_trained):
    for size, words in ((0, "Draw a node"), (7, "at most 7")):
        drawing = Graph.build("", [str(row) for row in range(size)], [])
        with pytest.raises(UserError, match=words):
            complete(briefly_trained("graphrnn"), drawing, 1, seed=0)
    thiol = molecules(["CS", "CC"])
    with pytest.raises(UserError, match="never seen the element 'S'"):
        complete(briefly_trained("graphrnn", True), thiol.member(thiol.members.ids[0]), 1, seed=0)


@pytest.mark.parametrize(
    ("networks", "words"),
    [
        ([nx.path_graph(3)] * 9, "at least 10 graphs, and 'Mine' holds 9"),
        (
            [nx.path_graph(39)] * 11 + [nx.path_graph(3)] * 10,
            "2 to 38 nodes, and only 10 of the 21",
        ),
        ([nx.empty_graph(3)] * 10, "have no edges"),
    ],
)
def test_a_collection_past_the_limits_is_refused(networks, words):
    with pytest.raises(UserError, match=words):
        train_generator(collection_of(networks), Recipe.of("graphvae"))


def test_a_few_oversized_graphs_are_left_out_with_a_note():
    examples = examples_of(collection_of([nx.path_graph(3)] * 20 + [nx.path_graph(39)]), 38, 0)
    assert [len(part) for part in (examples.train, examples.validation, examples.test)] == [
        14,
        2,
        4,
    ]
    assert "1 of the 21 graphs" in examples.notes[0]


@pytest.mark.parametrize("model", MODELS)
def test_divergence_is_put_in_words(model, monkeypatch):
    monkeypatch.setattr("engine.generate.train._pace", lambda *_: 1e38)
    with pytest.raises(UserError, match="Lower the learning rate"):
        train_generator(rings(), Recipe.of(model, 0, {"steps": 10, "learning_rate": 1}), "cpu")


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("model", MODELS)
def test_a_gpu_trains_as_the_cpu_does(briefly_trained, model):
    on_cpu = briefly_trained(model, True)
    on_gpu = train_generator(molecules(), on_cpu.recipe, "cuda")
    assert on_gpu.history[0].train_loss == pytest.approx(on_cpu.history[0].train_loss, rel=0.02)
