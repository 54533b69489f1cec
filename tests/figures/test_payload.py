import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.figures import excerpt, vicinity
from engine.figures.animation import Animation, Arcs, Pin, Reading, Step
from engine.figures.palette import ByAmount, ByClass, BySign
from engine.figures.payload import scene_payload
from engine.figures.scene import Link, Scene, Selection
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.wire import encode, numbers
from engine.graphs.record import Graph, Hyperedges
from engine.graphs.table import Numbers, Texts


def graph_of(source, **rest):
    count = len(source)
    positions = np.random.default_rng(0).random((count, 2))
    ids = [f"n{row}" for row in range(count)]
    return Graph.build("test", ids, list(source.edges), positions=positions, **rest)


def parts(scene):
    payload = scene_payload(scene)
    texts = (payload.graph, payload.look, payload.animation)
    return [json.loads(text, parse_constant=pytest.fail) for text in texts]


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(excerpt, "LAYOUT_LIMIT", 30)
    monkeypatch.setattr(vicinity, "OPENING_NODES", 12)


def test_the_encoder_takes_numpy_and_refuses_what_would_break_the_browser():
    assert encode({"one": np.int64(1), "many": np.arange(2)}) == '{"one":1,"many":[0,1]}'
    with pytest.raises(ValueError, match="Out of range"):
        encode({"bad": np.array([np.nan])})
    with pytest.raises(TypeError, match="set"):
        encode({"bad": {1}})


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(4, 10))
def test_numbers_keep_their_significant_digits_and_no_more(value, digits):
    (sent,) = numbers([value], digits)
    assert sent == pytest.approx(value, rel=0.501 * 10.0 ** (1 - digits), abs=0)
    if 1e-9 < abs(value) < 1e15:
        assert sent == float(f"{sent:.{digits}g}")


@given(st.lists(st.floats(width=32), min_size=4, max_size=4))
def test_any_floats_arrive_as_close_numbers_or_as_null(values):
    values = np.array(values, dtype=np.float32)
    step = Step("", readout=(Reading("vector", values),), pins=(Pin(0, vector=values),))
    style = NodeStyle(fill=BySign("Score", values), ring=ByAmount("Size", values), size=values)
    _, look, animation = parts(
        Scene(graph_of(nx.path_graph(4)), style, animation=Animation((step,)))
    )
    expected = np.where(np.isfinite(values), values, np.nan)
    sent = np.array(look["nodes"]["fill"]["values"], dtype=float)
    np.testing.assert_allclose(sent, expected, rtol=1e-3)
    sent = np.array(animation["steps"][0]["readout"][0]["vector"], dtype=float)
    np.testing.assert_allclose(sent, expected, rtol=1e-7)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_graphs_with_no_edges_and_no_positions_are_drawn(count):
    graph, _, animation = parts(Scene(Graph.build("bare", ["a", "b"][:count], [])))
    assert len(graph["x"]) == count
    assert None not in graph["x"]
    assert animation is None


def test_a_restyle_reuses_the_encoded_graph():
    graph = graph_of(nx.path_graph(3))
    plain = scene_payload(Scene(graph))
    styled = scene_payload(Scene(graph, NodeStyle(opacity=0.5)))
    assert styled.graph is plain.graph
    assert styled.look != plain.look


def test_an_array_of_the_wrong_length_is_caught():
    style = NodeStyle(rows=np.array([0, 2]), size=np.ones(3))
    with pytest.raises(ValueError, match="3 values were given for 2 rows"):
        scene_payload(Scene(graph_of(nx.path_graph(3)), style))


def test_hyperedges_list_their_members():
    hyperedges = Hyperedges(("x", "unused", "y"), np.array([[2, 0, 1, 2], [2, 0, 0, 0]]))
    graph, _, _ = parts(Scene(graph_of(nx.empty_graph(3), hyperedges=hyperedges)))
    assert {one["id"]: one["members"] for one in graph["hyperedges"]} == {"x": [0, 1, 2], "y": [2]}


def test_arcs_are_sent_strongest_first_with_their_own_values():
    vectors = np.array([[1.0, 2.0], [-7.0, 0.0]])
    arcs = Arcs(np.array([0, 1]), np.array([1, 1]), np.array([1.0, 4.0]), None, vectors, ("a", "b"))
    scene = Scene(graph_of(nx.path_graph(2)), animation=Animation((Step("", pulses=arcs),)))
    (step,) = parts(scene)[2]["steps"]
    sent = [(arc["source"], arc["strength"], arc["vector"], arc["text"]) for arc in step["pulses"]]
    assert sent == [(1, 1.0, [-7, 0], "b"), (0, 0.25, [1, 2], "a")]
    assert step["limit"] == 7


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("seed", range(5))
def test_a_large_graph_shows_the_nearest_nodes_with_their_own_styles(seed):
    source = nx.connected_watts_strogatz_graph(80, 4, 0.3, seed=seed)
    whole = graph_of(source)
    rows, edge_rows = np.arange(80), np.arange(whole.edge_count)
    scene = Scene(
        whole,
        NodeStyle(fill=ByClass("Class", rows, whole.node_ids)),
        EdgeStyle(edge_rows[::-1], width=edge_rows[::-1].astype(float)),
        Selection(("n40",)),
        node_details=(Texts("Name", whole.node_ids), Numbers("Row", rows.astype(float))),
        links=tuple(Link(40, row, f"n{row}") for row in source[40]),
        animation=Animation((Step("", pulses=Arcs(*whole.edges, edge_rows=edge_rows)),)),
    )
    graph, look, animation = parts(scene)
    shown = [int(node_id[1:]) for node_id in graph["ids"]]
    hops = nx.shortest_path_length(source, 40)
    assert sorted(hops[row] for row in shown) == sorted(hops.values())[:12]
    assert graph["note"] == "12 of 80 nodes, around n40"
    assert graph["degrees"] == [source.degree[row] for row in shown]
    assert len(graph["edgeIds"]) == source.subgraph(shown).number_of_edges()
    ends = np.array(shown)[[graph["sources"], graph["targets"]]]
    assert (ends == whole.edges[:, graph["edgeIds"]]).all()
    assert look["nodes"]["fill"]["values"] == look["nodeDetails"][1]["values"] == shown
    assert look["nodeDetails"][0]["values"] == graph["ids"]
    assert [graph["edgeIds"][row] for row in look["edges"]["rows"]] == look["edges"]["width"]
    assert [shown[link["target"]] for link in look["links"]] == list(source[40])
    pulses = animation["steps"][0]["pulses"]
    assert [graph["sources"][arc["edge"]] for arc in pulses] == [arc["source"] for arc in pulses]
