import networkx as nx
import numpy as np
import pytest
import torch

from engine.graphs.record import Part
from engine.graphs.walks import Neighbours
from engine.training import feeder
from engine.training.options import BatchOptions
from engine.training.predictor import Predictor
from engine.training.sample_story import sample_story
from engine.training.sampling import SAMPLERS, Request
from engine.training.task import TASKS
from tests.samples import CPU, quick_run, random_graph
from tests.training.graphs import blocks

GRAPH = blocks(nodes=150)
NETWORKX = nx.Graph(GRAPH.edges.T.tolist())
SENDERS = Neighbours(GRAPH.arcs[0][::-1], GRAPH.node_count)
NAMES = [sampler.name for sampler in SAMPLERS]


def draw(name, size=8):
    """The sample, and its arcs as (sender, receiver)."""
    request = Request(SENDERS, np.arange(size), size, 2, 3, np.random.default_rng(0))
    sample = SAMPLERS[name].draw(request)
    return sample, GRAPH.arcs[0][:, SENDERS.arc_of_slot[sample.slots]]


@pytest.mark.parametrize("name", ["neighbourhood", "walk-neighbourhood"])
def test_neighbourhoods_hold_all_within_reach(name):
    sample, _ = draw(name, size=3)
    near = nx.multi_source_dijkstra_path_length(NETWORKX, set(sample.seeds.tolist()), cutoff=2)
    assert sample.nodes.tolist() == sorted(near)


@pytest.mark.parametrize("name", ["random-walk", "diffusion", "metropolis"])
def test_one_start_gives_a_connected_induced_subgraph(name):
    sample, arcs = draw(name)
    expected = NETWORKX.subgraph(sample.nodes.tolist())
    assert nx.is_connected(expected)
    assert sorted(map(tuple, arcs.T.tolist())) == sorted(expected.to_directed().edges)


@pytest.mark.parametrize("name", ["diffusion", "metropolis"])
def test_the_size_is_fixed(name):
    assert len(np.unique(draw(name, size=40)[0].nodes)) == 40


def test_diffusion_fills_each_ring_before_the_next():
    distance = nx.shortest_path_length(NETWORKX, 0)
    found = [distance[node] for node in draw("diffusion", size=40)[0].seeds.tolist()]
    assert found == sorted(distance.values())[:40]


def test_fan_out_bounds_what_each_node_hears():
    sample, arcs = draw("fan-out")
    heard = np.bincount(arcs[1], minlength=GRAPH.node_count)
    assert heard.max() == 3
    np.testing.assert_array_equal(heard[sample.seeds], GRAPH.degrees[sample.seeds].clip(max=3))


@pytest.mark.parametrize("name", NAMES)
def test_a_story_adds_each_node_once_and_puts_the_loss_on_training_nodes(name):
    trains = np.arange(GRAPH.node_count) < 50
    story = sample_story(GRAPH, name, trains, size=12, hops=2, fan_out=3, seed=1)
    nodes = np.concatenate([step.node_rows for step in story.steps])
    edges = np.concatenate([step.edge_rows for step in story.steps])
    assert len(nodes) == len(set(nodes))
    assert np.isin(GRAPH.edges[:, edges], nodes).all()
    assert len(story.loss_rows) > 0
    assert trains[story.loss_rows].all()


@pytest.mark.parametrize("task", ["node", "edge", "link", "cluster"])
@pytest.mark.parametrize("name", NAMES)
def test_every_sampler_learns_every_task(name, task):
    run = quick_run(blocks(), "gcn", task, epochs=10, sampler=name, batch_nodes=24, fan_out=3)
    assert next(iter(run.train.values())) > 0.7
    assert any("sampled" in note for note in run.notes)


def test_whole_neighbourhoods_give_the_full_batchs_loss():
    """Only seeds count, and the rim keeps its degrees and its self-loops."""
    graph = random_graph(3, nodes=60, edges=70, weighted=True)
    full, sampled = (
        quick_run(graph, "gcn", dropout=0, sampler=name) for name in ("none", "neighbourhood")
    )
    np.testing.assert_allclose(sampled.predictions, full.predictions, atol=1e-4)


def test_a_fanned_out_node_keeps_its_degree():
    run = quick_run(GRAPH, "gcn", "node", epochs=1)
    source = feeder.Feeder(TASKS["node"].encode(run, GRAPH, CPU), reach=2)
    options = BatchOptions(sampler="fan-out", fan_out=2, batch_nodes=10)
    batches = list(source.batches(run.split == Part.TRAIN, options))
    seeds = torch.cat([batch.inputs.graph.node_rows[batch.is_seed] for batch in batches])
    assert sorted(seeds.tolist()) == np.flatnonzero(run.split == Part.TRAIN).tolist()
    part = batches[0].inputs.graph
    np.testing.assert_allclose(part.degree, GRAPH.degrees[part.node_rows], rtol=1e-5)


@pytest.mark.parametrize(
    ("task", "options"), [("node", {}), ("edge", {}), ("edge", {"line_graph": True}), ("link", {})]
)
@pytest.mark.parametrize("directed", [False, True])
def test_a_large_graph_is_sampled_and_predicted_in_exact_pieces(
    monkeypatch, task, options, directed
):
    graph = random_graph(4, nodes=300, edges=260, directed=directed, weighted=True)
    with monkeypatch.context() as patch:
        patch.setattr(feeder, "FULL_BATCH_NODES", 100)
        patch.setattr(feeder, "PIECE_ARCS", 200)
        run = quick_run(graph, "gcn", task, epochs=2, **options)
        source = TASKS[task].feeder(graph, TASKS[task].encode(run, graph, CPU), run.settings)
        sizes = [piece.inputs.graph.arc_count for piece in source.pieces(np.ones(300, bool))]
    assert len(sizes) > 1
    assert max(sizes) <= 200
    assert any("too large for one batch" in note for note in run.notes)
    np.testing.assert_allclose(run.predictions, Predictor(run).predict_all(), atol=1e-5)
