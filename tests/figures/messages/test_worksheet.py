"""The numbers sent to the page rebuild each layer's real output, for every architecture."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from engine.figures.messages.one_node import one_node
from engine.figures.messages.subject import Subject
from engine.figures.messages.whole_model import whole_model
from engine.graphs.record import Graph
from engine.graphs.table import Numbers, Table
from engine.models.own import OWN_MODEL
from engine.tracing.recorder import record
from engine.training.inputs import Inputs
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.figures.messages.rebuilding import as_sent, rebuild
from tests.models.cases import busiest_node, every_case, predictor_of
from tests.samples import (
    CPU,
    labelled_table,
    quick_run,
    random_collection,
    random_graph,
    with_edge_details,
)
from tests.workspace.test_own_model import opened

LEAVES = 12


def assert_rebuilds(subject):
    """Against a pass over the whole graph, where the page works on the receptive field."""
    predictor = subject.predictor
    inputs = predictor.task.encode(predictor.run, subject.graph, CPU)
    calls = record(predictor.network(), inputs)
    sheets = as_sent(one_node(subject).panel)["sheets"]
    sheets, ending = sheets[: len(subject.shown_visits)], sheets[len(subject.shown_visits) :]
    assert sheets
    assert_reaches_the_prediction(subject, ending)
    for sheet, stage in zip(sheets, subject.shown_visits, strict=True):
        call = calls[subject.local.stages.index(stage)]
        is_node = call.graph.node_rows == subject.row
        if call.graph.copies is not None:
            is_node &= call.graph.member == subject.copies[subject.copy].member
        assert_close(rebuilt_output(sheet), call.output[is_node.nonzero().item()])
    return sheets


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-5)


def rebuilt_output(sheet):
    values = rebuild(sheet)
    sent = [entry["value"] for entry in sheet["quantities"]]
    assert list(map(len, sent)) == list(map(len, values))
    assert_close(np.concatenate(sent), np.concatenate(values))
    return values[sheet["output"]]


def assert_reaches_the_prediction(subject, ending):
    """Each sheet after the layers makes a vector that the next one reads."""
    predictor, task = subject.predictor, subject.predictor.task.name
    if task not in ("node", "graph") or not subject.shows_last_layer:
        assert not ending
        return
    for sheet, following in pairwise(ending):
        made = rebuilt_output(sheet)
        read = [one["value"] for one in following["quantities"] if one["kind"] == "given"]
        if following["title"] == "Answer" or following["title"].startswith("Cluster layer"):
            assert any(len(one) == len(made) and np.allclose(one, made, 1e-5, 1e-5) for one in read)
    target = Target(subject.node if task == "node" else None, graph=subject.member)
    assert_close(rebuilt_output(ending[-1]), predictor.predict(target))
    if task == "graph" and predictor.run.settings.model not in ("sortpool", OWN_MODEL):
        assert ending[-2]["title"] == "Readout"


def star_subject(model, **options):
    graph = Graph.build(
        "star",
        ["hub", *(f"leaf {leaf}" for leaf in range(LEAVES))],
        [(0, leaf + 1) for leaf in range(LEAVES)],
        node_table=labelled_table(np.random.default_rng(0), np.arange(LEAVES + 1) % 2),
    )
    return Subject(Predictor(quick_run(graph, model, **options)), "hub")


def first_gathering(sheet):
    return sheet["quantities"][sheet["gatherings"][0]]


@every_case
def test_the_pages_numbers_rebuild_each_layers_output(case):
    predictor = predictor_of(case)
    if predictor.why_no_messages:
        pytest.skip("it passes no messages")
    target = busiest_node(predictor.graph)
    for sheet in assert_rebuilds(Subject(predictor, target.node, target.graph)):
        assert "opaque" not in {entry["kind"] for entry in sheet["quantities"]}
    if target.graph is None and case.endswith(("-directed-default", "max", "var")):
        assert_rebuilds(Subject(predictor, predictor.graph.node_ids[-1]))


@pytest.mark.parametrize("aggregation", ["sum", "mean", "max", "var"])
def test_a_hub_shows_its_strongest_messages_and_one_term_for_the_others(aggregation):
    subject = star_subject("sage", aggregation=aggregation)
    gathered = first_gathering(assert_rebuilds(subject)[0])
    features = Inputs.encode(subject.graph, subject.predictor.run.encoding, CPU).features[1:]
    strongest = features.norm(dim=1).argsort(descending=True)[:5].tolist()
    assert [sender["name"] for sender in gathered["senders"]] == [f"leaf {n}" for n in strongest]
    assert gathered["others"]["count"] == LEAVES - 5
    if aggregation == "max":
        winners = [f"leaf {leaf}" for leaf in features.argmax(dim=0).tolist()]
        assert [winner["name"] for winner in gathered["winners"]] == winners


def test_heads_that_are_averaged_and_a_high_degree_rebuild():
    assert_rebuilds(star_subject("gat", output_heads=3))
    assert_rebuilds(star_subject("cheb", degree=4))
    assert_rebuilds(star_subject("transformer", scope="all", output_heads=2))
    assert_rebuilds(star_subject("cgnn-mixing", equation="code"))


@pytest.mark.parametrize(
    ("model", "symbol", "read_next"),
    [("graphnet", "u′", "u"), ("graphnet", "e′_ij", "e_ij"), ("weave", "p′_ij", "p_ij")],
)
def test_a_new_edge_or_global_state_is_the_one_that_the_next_layer_reads(model, symbol, read_next):
    subject = star_subject(model, residual=True)
    first, second = assert_rebuilds(Subject(subject.predictor, "leaf 0"))
    (made,) = (one["value"] for one in first["quantities"] if one["symbol"] == symbol)
    (read,) = (one["value"] for one in second["quantities"] if one["symbol"] == read_next)
    assert np.any(made)
    np.testing.assert_allclose(made, read, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "task"), [("vgae", "link"), ("gcn", "edge"), ("weave", "edge"), ("dgi", "cluster")]
)
def test_an_encoder_rebuilds_whatever_its_task(model, task):
    graph = with_edge_details(random_graph(4, edges=60))
    subject = Subject(Predictor(quick_run(graph, model, task)), busiest_node(graph).node)
    assert_rebuilds(subject)
    assert "embedding" in whole_model(subject).animation.steps[-1].caption


@pytest.mark.parametrize(
    ("function", "is_opaque"), [("gcn", False), ("gat", False), ("centred", None), ("gin", True)]
)
def test_a_users_own_layers_unfold_as_far_as_their_records_go(function, is_opaque):
    predictor = opened(function)[2]
    graph = predictor.graph
    subject = Subject(predictor, graph.node_ids[1], graph.members and graph.members.ids[0])
    sheet = assert_rebuilds(subject)[0]
    (one,) = next(iter(subject.visits.values()))
    aggregate = one.exchange.aggregate[one.slot].flatten()
    np.testing.assert_allclose(rebuild(sheet)[sheet["gatherings"][0]], aggregate, atol=1e-5)
    if is_opaque is not None:
        assert (sheet["quantities"][sheet["output"]]["kind"] == "opaque") == is_opaque
    assert whole_model(subject).panel["columns"]


def test_a_regression_ends_in_the_labels_own_unit():
    graph = random_collection(graphs=12)
    sizes = Table((Numbers("mass", 100 + 7.5 * np.bincount(graph.members.of_node)),), label="mass")
    graph = replace(graph, members=replace(graph.members, table=sizes))
    assert_rebuilds(Subject(Predictor(quick_run(graph, "gin")), "1", "g0"))


@pytest.mark.parametrize("case", ["diffpool-collection-deep", "diffpool-collection-own0"])
def test_a_clusters_last_state_is_the_networks_own(case):
    subject = Subject(predictor_of(case), "1", "g0")
    *_, last, _readout, _answer = as_sent(one_node(subject).panel)["sheets"]
    computation = subject.local
    states = computation.passes[computation.network.coarse_embedders[-1]][0].output[0]
    assert_close(rebuilt_output(last), states[int(last["node"]["name"].split()[1]) - 1])


def test_a_deep_model_comes_a_few_layers_at_a_time():
    subject = star_subject("gcn", depth=8).narrowed(first_layer=6, copy=0)
    assert [sheet["title"] for sheet in assert_rebuilds(subject)] == ["Layer 7", "Layer 8"]
