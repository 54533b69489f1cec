"""Each view's numbers, against the dense formula or the model's own tensors."""

from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import UserError
from engine.figures.messages.diffusion import diffusion_view
from engine.figures.messages.matrix import has_matrix_form, matrix_view
from engine.figures.messages.one_node import one_node
from engine.figures.messages.pooling import pooling_view, pools
from engine.figures.messages.sampling import Draw, sampling_view
from engine.figures.messages.scales import scales_view
from engine.figures.messages.subject import Subject
from engine.figures.messages.tree import tree_view
from engine.figures.messages.walks import walks_view
from engine.figures.messages.whole_model import whole_model
from engine.figures.payload import scene_payload
from engine.figures.scene import Scene
from engine.graphs.datasets import load_dataset
from engine.graphs.layout import with_positions
from engine.graphs.record import Part
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.sampling import SAMPLERS
from engine.training.target import Target
from tests.figures.messages.rebuilding import as_sent
from tests.models.cases import busiest_node, every_model, predictor_of
from tests.samples import dense_adjacency, quick_run, random_collection, random_graph


@cache
def subject_of(model, **options):
    graph = random_graph(3, weighted=True)
    return Subject(Predictor(quick_run(graph, model, **options)), busiest_node(graph).node)


def pooled(model, **options):
    subject = Subject(Predictor(quick_run(random_collection(), model, **options)), "0", "g3")
    positions = np.random.default_rng(0).normal(size=(subject.graph.node_count, 2))
    return subject, pooling_view(subject, positions)


def rows_of(subject, parties):
    return [subject.graph.node_row(party["ids"][0]) for party in parties]


@every_model
def test_every_view_that_suits_a_model_can_be_sent_to_the_page(case):
    predictor = predictor_of(case)
    target = busiest_node(predictor.graph)
    if predictor.why_no_messages:
        with pytest.raises(UserError, match="passes no messages"):
            Subject(predictor, target.node)
        return
    subject = Subject(predictor, target.node, target.graph)
    views = [one_node(subject), whole_model(subject)]
    views += [tree_view(subject)] if subject.passes_messages else []
    views += [matrix_view(subject)] if has_matrix_form(subject) else []
    if pools(subject):
        views.append(pooling_view(subject, np.eye(subject.graph.node_count, 2)))
    for view in views:
        steps = len(view.animation.steps)
        assert len(as_sent(view.panel).get("cues", range(steps))) == steps
        assert scene_payload(view.on(Scene(subject.graph))).animation


def test_the_story_goes_hop_by_hop_and_then_through_each_layers_phases():
    subject = subject_of("gcn")
    view = one_node(subject)
    reached = np.linalg.matrix_power(dense_adjacency(subject.graph) + np.eye(24), 2)[subject.row]
    assert view.animation.steps[2].nodes.rows.tolist() == np.flatnonzero(reached).tolist()
    phases = [cue["phase"] for cue in view.panel["cues"] if cue["sheet"] == 1]
    assert phases == ["transform", "gather", "weigh", "aggregate", "update"]
    assert view.panel["sheets"][view.panel["cues"][-1]["sheet"]]["title"] == "Answer"


def test_the_graph_shows_the_weights_of_the_head_that_its_caption_names():
    subject = subject_of("gat")
    step = next(one for one in one_node(subject).animation.steps if "Weigh" in one.caption)
    layer = trace_node(subject.predictor, Target(subject.node)).layers[0]
    head, heads = int(step.caption.split()[-1]) - 1, len(layer.messages[0].coefficients)
    assert np.abs(layer.output).reshape(heads, -1).max(axis=1).argmax() == head
    expected = [f"× {message.coefficients[head]:.3g}" for message in layer.messages]
    assert sorted(step.flow.labels) == sorted(expected)


@pytest.mark.parametrize(
    ("model", "words"),
    [("mlp", "ignores edges"), ("lanczos", "reaches everywhere"), ("spectral", "no messages")],
)
def test_a_model_says_how_far_it_reaches(model, words):
    assert words in one_node(subject_of(model)).note


@pytest.mark.parametrize("model", ["gcn", "sage", "gin", "gat", "gatv2", "cheb"])
def test_the_drawn_matrices_multiply_out(model):
    for layer in as_sent(matrix_view(subject_of(model)).panel)["layers"]:
        for product in layer["products"]:
            left, right = (np.array(factor["values"]) for factor in product["factors"])
            expected = product["result"]["values"]
            np.testing.assert_allclose(left @ right + product["rest"], expected, atol=1e-5)


def test_a_gcns_coefficients_are_the_normalised_adjacency():
    subject = subject_of("gcn")
    looped = dense_adjacency(subject.graph)
    looped += np.diag(looped.diagonal() == 0)
    expected = looped / np.sqrt(np.outer(looped.sum(1), looped.sum(1)))
    layer = matrix_view(subject).panel["layers"][1]
    rows = rows_of(subject, layer["nodes"])
    drawn = layer["products"][1]["factors"][0]["values"]
    np.testing.assert_allclose(drawn, expected[np.ix_(rows, rows)], atol=1e-6)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.booleans(), st.integers(0, 23))
def test_walks_are_the_powers_of_the_adjacency(seed, directed, node):
    graph = random_graph(seed, directed=directed)
    subject = Subject(Predictor(subject_of("gcn").predictor.run, graph), f"n{node}")
    panel = walks_view(subject).panel
    rows = rows_of(subject, panel["nodes"])
    sent = np.zeros((24, 24))
    source, target = np.array(rows_of(subject, panel["places"]), dtype=int)[panel["arcs"].T]
    np.add.at(sent, (target, source), 1)
    for length, counts in enumerate(panel["powers"], start=1):
        for adjacency in (dense_adjacency(graph), sent):
            power = np.linalg.matrix_power(adjacency, length)
            np.testing.assert_array_equal(counts, power[np.ix_(rows, rows)])


def test_each_branch_of_the_tree_accounts_for_all_its_senders():
    subject = subject_of("sage")
    adjacency = dense_adjacency(subject.graph, weighted=False)
    root = tree_view(subject).panel["root"]
    for branch in [root, *(child for child in root["children"] if not child.get("isRest"))]:
        (row,) = rows_of(subject, [branch])
        heard = [one for child in branch["children"] for one in child["ids"]]
        counts = np.bincount([subject.graph.node_row(one) for one in heard], minlength=24)
        expected = adjacency[row].copy()
        expected[row] = max(expected[row], 1)
        np.testing.assert_array_equal(counts, expected)


@pytest.mark.parametrize("model", ["cgnn", "cgnn-mixing"])
def test_pull_decay_and_source_add_up_to_the_change_of_state(model):
    panel = as_sent(diffusion_view(subject_of(model)).panel)
    assert [force["name"] for force in panel["forces"]][:3] == [
        "neighbours’ pull",
        "decay",
        "source",
    ]
    slopes = np.sum([force["values"] for force in panel["forces"]], axis=0)
    changes = np.diff(panel["times"])[:, None] * slopes
    np.testing.assert_allclose(changes, np.diff(panel["states"], axis=0), atol=1e-5)


def test_with_no_time_to_diffuse_a_node_keeps_its_source():
    subject = subject_of("cgnn", time=0)
    for view in (one_node, whole_model, tree_view, matrix_view):
        assert as_sent(view(subject).panel)
    (stage,) = subject.local.stages
    assert torch.equal(stage.call.result, stage.call.layer.encoder(stage.call.states))
    with pytest.raises(UserError, match="nothing diffuses"):
        diffusion_view(subject)


@pytest.mark.parametrize("model", ["lanczos", "ada-lanczos"])
def test_short_and_long_scales_add_up_to_the_layers_result(model):
    for page in as_sent(scales_view(subject_of(model)).panel)["pages"]:
        parts = [row["vector"] for row in page["rows"] if row["look"] != "total"]
        assert len(parts) == 7
        np.testing.assert_allclose(np.sum(parts, axis=0), page["rows"][-1]["vector"], atol=1e-5)


def test_a_hypergraphs_messages_travel_between_members_of_one_hyperedge():
    graph = with_positions(load_dataset("southern-women"))
    subject = Subject(Predictor(quick_run(graph, "hgnn", epochs=1)), graph.node_ids[0])
    steps = whole_model(subject).animation.steps
    members, owners = graph.hyperedges.incidence
    together = {tuple(members[pair]) for pair in np.argwhere(owners[:, None] == owners)}
    for step in steps[1:3]:
        assert len(step.pulses.sources) == len(members)
        assert set(zip(step.pulses.sources, step.pulses.targets, strict=True)) <= together


def test_sagpools_nodes_drop_out_lowest_score_first():
    _, view = pooled("sagpool")
    scored, kept = view.animation.steps[:2]
    dropped = ~np.isin(scored.nodes.rows, kept.nodes.rows)
    assert 0 < dropped.sum() <= len(dropped) // 2
    assert scored.nodes.fill.values[dropped].max() < kept.nodes.fill.values.min()
    assert set(view.animation.steps[2].nodes.rows) == set(kept.nodes.rows)


def test_sortpools_nodes_line_up_by_their_scores():
    lined = pooled("sortpool")[1].animation.steps[1].nodes
    assert (np.diff(lined.fill.values[lined.places[:, 0].argsort()]) <= 0).all()


def test_diffpools_nodes_merge_with_those_of_their_own_cluster():
    subject, view = pooled("diffpool", levels=2)
    shares = subject.local.stages[-1].call.output
    merged = view.animation.steps[1].nodes
    assert merged.fill.codes.tolist() == shares.argmax(dim=1).tolist()
    gaps = torch.cdist(*[torch.tensor(merged.places)] * 2).numpy()
    together = merged.fill.codes[:, None] == merged.fill.codes
    assert gaps[together].max() < gaps[~together].min(initial=np.inf)
    for page in view.panel["pages"]:
        np.testing.assert_allclose([sum(row["vector"]) for row in page["rows"]], 1, atol=1e-5)


@pytest.mark.parametrize("sampler", [sampler.name for sampler in SAMPLERS])
def test_a_batch_grows_step_by_step_and_only_training_nodes_bear_the_loss(sampler):
    subject = subject_of("gcn")
    steps = sampling_view(subject, Draw(sampler, seeds=4, fan_out=2)).animation.steps
    sizes = [len(step.nodes.rows) for step in steps]
    assert sizes == sorted(sizes)
    assert sizes[0] < sizes[-1]
    last = steps[-1].nodes
    assert set(subject.predictor.run.split[last.rows[last.fill.codes == 0]]) == {Part.TRAIN}
