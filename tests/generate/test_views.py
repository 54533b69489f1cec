"""What the page draws of a trained generator."""

import numpy as np
import pytest

from engine.figures.generation.construction import sample_scene
from engine.figures.generation.walk import walk
from engine.figures.payload import scene_payload


def test_the_construction_shows_each_edge_only_once_it_is_drawn(briefly_trained):
    trained = briefly_trained("graphrnn")
    index = int(np.argmax([one.shape.size for one in trained.samples]))
    sample, scene = trained.samples[index], sample_scene(trained, index)
    steps = scene.animation.steps
    assert len(steps) == 2 * sample.shape.size
    for node in range(1, sample.shape.size):
        weighing, linking = steps[2 * node - 1 : 2 * node + 1]
        for step, size in ((weighing, node), (linking, node + 1)):
            shown = scene.graph.edges.T[step.edges.opacity > 0]
            assert np.array_equal(shown, sample.shape.take(np.arange(size)).pairs)
        chances = sample.link_chances[node, weighing.flow.targets]
        assert weighing.flow.labels == tuple(f"{one:.2f}" for one in chances)


@pytest.mark.parametrize("molecular", [False, True])
def test_a_walk_runs_straight_between_two_graphs_codes(briefly_trained, molecular):
    trained = briefly_trained("graphvae", molecular)
    route = walk(trained, 0, 1)
    ends = trained.network.encode(trained.examples.train[:2])
    np.testing.assert_allclose(route.path[[0, -1]], ends, atol=1e-5)
    np.testing.assert_allclose(route.path[5], ends.mean(axis=0), atol=1e-5)
    stops = route.stops[::2] if molecular else route.stops
    shown = [len(step.edges.rows) for step in route.scene.animation.steps]
    assert shown == [len(one.shape.pairs) for one in stops]
    assert scene_payload(route.scene)
