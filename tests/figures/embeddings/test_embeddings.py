import numpy as np
import pytest
from scipy import spatial, stats
from sklearn.decomposition import PCA

from engine.figures.clouds import aligned
from engine.figures.embeddings import smoothing
from engine.figures.embeddings.layers import nearest, states_job
from engine.figures.embeddings.projection import project
from engine.figures.embeddings.replay import training_job
from engine.figures.embeddings.replay_in_space import replay_chart
from engine.figures.scene import Scene
from engine.graphs.datasets import load_dataset
from engine.spectral.laplacian import adjacency_of
from engine.training.predictor import Predictor
from tests.models.cases import busiest_node, every_model, predictor_of
from tests.samples import (
    plain_outputs,
    quick_run,
    random_graph,
)

GRAPH = random_graph(weighted=True)
ROWS = np.arange(GRAPH.node_count)
STATES = np.random.default_rng(0).normal(size=(24, 6)) * np.arange(1, 7)


def ignore(share):
    pass


@every_model
def test_every_architecture_has_states_to_map(case):
    run = predictor_of(case).run
    shown = busiest_node(run.graph).holder(run.graph)
    layers = states_job(run, shown, np.arange(shown.node_count), ignore)
    assert layers[-1].title != "Input"
    for states in layers:
        points = project(states.values, "PCA", 3, ignore).points
        assert points.shape == (shown.node_count, 3)
        assert np.isfinite(points).any()


def test_the_last_states_of_some_nodes_are_the_whole_graphs_outputs():
    run, rows = quick_run(GRAPH, "gcn"), np.array([2, 7, 23])
    last = states_job(run, GRAPH, rows, ignore)[-1]
    np.testing.assert_allclose(last.values, plain_outputs(Predictor(run))[rows], atol=1e-5)


def test_pca_matches_scikit_learn_and_leaves_dropped_nodes_out():
    points = project(np.vstack([STATES, np.full(6, np.nan)]), "PCA", 2, ignore).points
    np.testing.assert_allclose(np.abs(points[:-1]), np.abs(PCA(2).fit_transform(STATES)))
    assert np.isnan(points[-1]).all()


def test_tsne_parts_two_groups_and_reports_its_progress():
    shares, groups = [], np.arange(24) % 2
    points = project(STATES + 100 * groups[:, None], "t-SNE", 2, shares.append).points
    closest = spatial.KDTree(points).query(points, 2)[1][:, 1]
    assert (groups[closest] == groups).all()
    assert len(shares) > 3
    assert shares == sorted(shares)


def test_nearest_neighbours_match_a_tree_search():
    distances, rows = spatial.KDTree(STATES).query(STATES[4], 6)
    found = nearest(STATES, ROWS, 4)
    assert found.rows.tolist() == rows[1:].tolist()
    np.testing.assert_allclose(found.distances, distances[1:])


def test_alignment_undoes_a_turn_or_a_mirror():
    turned = STATES @ stats.ortho_group.rvs(6, random_state=0)
    np.testing.assert_allclose(aligned(turned, STATES), STATES, atol=1e-10)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_replay_runs_from_the_first_weights_to_the_kept_ones(dimensions):
    run = quick_run(GRAPH, "gcn", epochs=30)
    frames = training_job(run, GRAPH, ROWS, "Layer 1", "PCA", dimensions, ignore)
    states = states_job(run, GRAPH, ROWS, ignore)[1].values
    kept = project(states, "PCA", dimensions, ignore).points
    assert frames[0].caption == "Before training"
    assert frames[-1].caption.startswith(f"Epoch {run.best_epoch}:")
    assert spatial.procrustes(frames[-1].points, kept)[2] == pytest.approx(0, abs=1e-9)
    assert not np.allclose(frames[0].points, frames[-1].points, atol=0.01)


def test_the_3d_replay_glides_in_a_line_between_the_frames_that_its_slider_names():
    frames = training_job(quick_run(GRAPH, "gcn"), GRAPH, ROWS, "Layer 1", "PCA", 3, ignore)
    chart = replay_chart(Scene(GRAPH), ROWS, frames)
    shown = {
        one.name: np.column_stack([one.data[0][axis] for axis in "xyz"]) for one in chart.frames
    }
    for step, frame in zip(chart.layout.sliders[0].steps, frames, strict=True):
        assert step.label == frame.caption
        np.testing.assert_allclose(shown[step.args[0][0]], frame.points, atol=1e-6)
    np.testing.assert_allclose(shown["0.50"], (shown["0"] + shown["1"]) / 2, atol=1e-6)
    assert np.abs(list(shown.values())).max() < chart.layout.scene.xaxis.range[1]


def test_dirichlet_energy_is_the_mean_cosine_distance_over_edges():
    proper = GRAPH.edges[0] != GRAPH.edges[1]
    distances = [spatial.distance.cosine(*STATES[ends]) for ends in GRAPH.edges.T[proper]]
    expected = np.average(distances, weights=GRAPH.weights[proper])
    assert smoothing.dirichlet_energy(STATES, adjacency_of(GRAPH)) == pytest.approx(expected)


def test_averaging_collapses_a_connected_graph_in_number_and_in_picture():
    karate = load_dataset("karate")
    first, *_, last = smoothing.averaging_job(
        quick_run(karate, "gcn"), karate, np.arange(34), ignore
    )
    assert last.energy < 1e-6 * first.energy
    assert np.abs(last.frame.points).max() < 1e-3 * np.abs(first.frame.points).max()
