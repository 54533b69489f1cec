"""What is drawn of a graph that is too large, against NetworkX."""

import json
import tracemalloc

import networkx as nx
import numpy as np
import pytest

from engine.errors import UserError
from engine.figures import excerpt, vicinity
from engine.figures.embeddings.replay import Frame, gliding
from engine.figures.payload import scene_payload
from engine.figures.scene import Link, Scene, Selection
from engine.figures.vicinity import Vicinity
from engine.graphs.edits import DeleteNodes
from engine.graphs.record import Graph, Hyperedges


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(excerpt, "LAYOUT_LIMIT", 30)
    monkeypatch.setattr(vicinity, "OPENING_NODES", 8)
    monkeypatch.setattr(vicinity, "NODES_A_STEP", 5)


def graph_of(source, **rest):
    return Graph.build("test", [str(node) for node in source], list(source.edges()), **rest)


def at(graph, node, **rest):
    return Scene(graph, selection=Selection((str(node),)), **rest)


def places(drawn):
    return dict(zip(drawn.graph.node_ids, drawn.graph.positions.tolist(), strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_expanding_adds_neighbours_with_all_their_edges_and_moves_nothing(seed):
    rng = np.random.default_rng(seed)
    source = nx.empty_graph(60, nx.MultiGraph)
    source.add_edges_from(rng.integers(60, size=(200, 2)).tolist())
    graph, view = graph_of(source, directed=seed % 2 == 0), Vicinity()
    before = view.excerpt(at(graph, 0))
    for _ in range(4):
        had = set(before.nodes.drawn.tolist())
        node = int(rng.choice(before.nodes.drawn))
        view.expand(str(node))
        after = view.excerpt(at(graph, node))
        shown = after.nodes.drawn.tolist()
        assert set(shown) == had | set(sorted(set(source[node]) - had)[:5])
        assert places(before).items() <= places(after).items()
        assert after.graph.edge_count == source.subgraph(shown).number_of_edges()
        leaving = [sum(end not in shown for _, end in source.edges(one)) for one in shown]
        assert after.hidden.tolist() == leaving
        assert after.note == f"{len(shown)} of 60 nodes, around 0"
        before = after


def test_a_click_keeps_the_drawing_and_a_search_or_a_request_centres_it():
    graph, view = graph_of(nx.path_graph(50)), Vicinity()
    first = view.excerpt(at(graph, 20))
    assert view.excerpt(at(graph, 22)) is first
    assert view.excerpt(Scene(graph)) is first
    view.centre_on("22")
    assert view.excerpt(at(graph, 22)).note.endswith("around 22")
    assert view.excerpt(at(graph, 45)).note.endswith("around 45")


def test_a_scene_about_one_node_follows_it_and_holds_its_focus_and_links():
    graph, view = graph_of(nx.path_graph(50)), Vicinity()
    view.excerpt(at(graph, 20))
    scene = at(graph, 21, focus=np.arange(14, 29), links=(Link(21, 49),))
    drawn = view.excerpt(scene)
    assert drawn.nodes.drawn.tolist() == [*range(14, 29), 49]
    assert drawn.note.endswith("around 21")
    assert view.excerpt(scene) is drawn


def test_an_edit_leaves_the_other_nodes_drawn_and_in_place():
    graph, view = graph_of(nx.path_graph(50)), Vicinity()
    before = places(view.excerpt(at(graph, 20)))
    del before["21"]
    assert places(view.excerpt(Scene(DeleteNodes(["21"]).apply(graph)))) == before


def test_with_nothing_selected_each_new_graph_opens_on_its_top_hub():
    source, view = nx.path_graph(50), Vicinity()
    view.excerpt(at(graph_of(nx.complete_graph(50)), 3))
    source.add_edges_from([(20, 30), (20, 40)])
    assert view.excerpt(Scene(graph_of(source))).note.endswith("around 20")


def test_hyperedges_make_neighbours():
    triples = [(2 * row + step, row) for row in range(20) for step in range(3)]
    hyperedges = Hyperedges(tuple(map(str, range(20))), np.array(triples).T)
    drawn = Vicinity().excerpt(at(graph_of(nx.empty_graph(41), hyperedges=hyperedges), 0))
    assert drawn.nodes.drawn.tolist() == list(range(8))
    assert drawn.hidden.tolist() == [0, 0, 0, 0, 0, 0, 1, 1]


def test_a_dense_drawing_keeps_fewer_nodes_and_then_refuses_more(monkeypatch):
    monkeypatch.setattr(excerpt, "EXCERPT_EDGES", 50)
    scene, view = at(graph_of(nx.complete_graph(40)), 25), Vicinity()
    view.excerpt(scene)
    view.expand("25")
    drawn = view.excerpt(scene)
    assert (drawn.graph.node_count, drawn.graph.edge_count) == (10, 45)
    with pytest.raises(UserError, match="Centre it"):
        view.expand("25")


def test_after_the_first_showing_no_click_makes_an_array_as_long_as_the_edges():
    nodes, edges = 20_000, 1_000_000
    pairs = np.random.default_rng(0).integers(nodes, size=(edges, 2))
    graph, view = Graph.build("large", list(map(str, range(nodes))), pairs), Vicinity()
    scene_payload(at(graph, 1), view)
    tracemalloc.start()
    view.expand("1")
    scene_payload(at(graph, 1), view)
    scene_payload(at(graph, 2), view)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < edges


def test_nodes_that_move_spread_over_the_drawing_of_a_graph_with_no_layout():
    graph, rows = graph_of(nx.path_graph(60)), np.arange(60)
    points = np.random.default_rng(0).normal(size=(60, 2))
    payload = scene_payload(gliding(at(graph, 5), rows, [Frame("moved", points)], 1))
    drawn, (step,) = json.loads(payload.graph), json.loads(payload.animation)["steps"]
    moved = np.reshape(step["nodes"]["places"], (-1, 2))
    room = max(np.ptp(drawn["x"]), np.ptp(drawn["y"]))
    assert np.ptp(moved, axis=0).max() == pytest.approx(room, rel=0.01)
