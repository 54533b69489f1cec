"""Graphs of every kind, and made-up styles and animations that exercise the canvas."""

from dataclasses import replace

import networkx as nx
import numpy as np

from engine.figures.animation import Animation, Arcs, Pin, Reading, Step
from engine.figures.palette import ByClass, BySign
from engine.figures.scene import Link, Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.datasets import load_dataset
from engine.graphs.edits import empty_graph
from engine.graphs.layout import with_positions
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.record import Graph, Hyperedges, Members
from engine.graphs.table import Categories, Numbers, Table

MARKUP = [
    "<img src=x onerror=alert()>",
    "</script><script>alert()</script>",
    '</title></text><a href="x">',
    "<!--<script>]]>&amp;",
    "{{ 7 * 7 }} ${alert()} \x01\u2028",
]


def multigraph():
    pairs = [(0, 1), (0, 1), (1, 0), (1, 2), (2, 2), (2, 2), (2, 3), (3, 0), (3, 4), (4, 3), (4, 2)]
    types = ["cites", "extends", "cites", "refutes"] * 3
    inner = Graph.build("inner", ["a"], [], members=Members(("Gauss",), np.array([0])))
    return Graph.build(
        "multigraph",
        ["Euler", "Gauss", "Noether", "<b>x</b>", "007"],
        pairs,
        directed=True,
        weights=np.linspace(1, 4, len(pairs)),
        edge_types=Categories.from_texts("relation", types[: len(pairs)]),
        inner=inner,
    )


def hypergraph():
    groups = [(0, 1, 2, 3), (3, 4, 5), (5, 6, 7, 8, 2), (8, 9), (10,), (9, 10, 11)]
    incidence = np.array([(node, row) for row, group in enumerate(groups) for node in group]).T
    hyperedges = Hyperedges(("choir", "chess", "rowing", "duet", "solo", "debate"), incidence)
    return Graph.build("clubs", [str(node) for node in range(12)], [], hyperedges=hyperedges)


def molecule():
    smiles = "N#CC=Cc1ccc(cc1Cl)C(=O)Nc1ccc(cc1)[N+](=O)[O-]"
    return molecule_collection("molecule", [parse_smiles(smiles)], ["1"])


def grid(columns, rows):
    lattice = nx.grid_2d_graph(columns, rows)
    pairs = list(nx.convert_node_labels_to_integers(lattice).edges)
    ids = [f"n{row}" for row in range(columns * rows)]
    return Graph.build("grid", ids, pairs, positions=np.array(list(lattice), dtype=float))


def tree(count, prefix="n"):
    """Each node has four children, and no position."""
    children = np.arange(1, count)
    pairs = np.column_stack([(children - 1) // 4, children])
    return Graph.build("tree", [f"{prefix}{row}" for row in range(count)], pairs)


def hostile():
    """Markup wherever a user's text can go."""
    label = Categories.from_texts(MARKUP[0], MARKUP)
    table = Table((label,), label=label.name)
    pairs = [(row, row + 1) for row in range(len(MARKUP) - 1)]
    return Graph.build("".join(MARKUP), MARKUP, pairs, node_table=table)


GRAPHS = {
    name: lambda make=make: with_positions(make())
    for name, make in {
        "karate": lambda: load_dataset("karate"),
        "multigraph": multigraph,
        "hypergraph": hypergraph,
        "molecule": molecule,
        "large": lambda: grid(24, 24),
        "largest": lambda: grid(160, 125),
        "too-large": lambda: tree(25_600),
        "numbered": lambda: tree(25_600, prefix=""),
        "hostile": hostile,
        "lone": lambda: Graph.build("lone", ["only"], []),
        "empty": empty_graph,
    }.items()
}


def scene_of(graph, variant, selected):
    label = graph.node_table.label_column
    plain = Scene(graph, NodeStyle(fill=label and ByClass.of(label)), caption=graph.name)
    if variant == "plain":
        return plain
    rng = np.random.default_rng(0)
    if variant == "restyled":
        return restyled(plain, rng)
    target = graph.node_row(selected) if selected else 0
    hops = nx.single_source_shortest_path_length(nx.Graph(graph.edges.T.tolist()), target, 2)
    steps = ANIMATIONS[variant]
    focus = None if graph.molecular else np.array(list(hops))
    return replace(plain, focus=focus, animation=Animation(tuple(steps(graph, hops, rng))))


def restyled(scene, rng):
    graph, truth = scene.graph, scene.nodes.fill
    if truth is None:
        nodes = NodeStyle(fill=BySign("Score", rng.normal(size=graph.node_count)))
        edges = EdgeStyle(colour=BySign("Score", rng.normal(size=graph.edge_count)))
        return replace(scene, nodes=nodes, edges=edges, caption="restyled")
    guess = np.where(rng.random(graph.node_count) < 0.15, 0, truth.codes)
    return replace(
        scene,
        nodes=NodeStyle(fill=ByClass("Predicted", guess, truth.classes), ring=truth),
        node_details=(Numbers("Confidence", np.full(graph.node_count, 0.75)),),
        links=(Link(0, graph.node_count - 1, "0.91"),),
        caption="restyled",
    )


def edges_within(graph, hops, reach):
    near = np.isin(graph.edges, [row for row, hop in hops.items() if hop < reach])
    return np.flatnonzero(near.any(axis=0))


def incoming(graph, hops):
    (sources, targets), _ = graph.arcs
    target = next(iter(hops))
    sources = np.append(sources[targets == target], target)
    return sources, np.full(len(sources), target)


def field(graph, hops, rng):
    for reach in range(3):
        rows = np.array([row for row, hop in hops.items() if hop <= reach])
        newest = np.array([hops[row] == reach for row in rows], dtype=float)
        edges = EdgeStyle(edges_within(graph, hops, reach), glow=0.8)
        yield Step(f"{reach} hops", 1.0, NodeStyle(rows, glow=newest), edges)


def messages(graph, hops, rng):
    sources, targets = incoming(graph, hops)
    vectors = rng.normal(size=(len(sources), 8))
    total = np.linspace(-2, 1.5, 8)
    readout = (Reading("aggregate", total), Reading("messages", text=str(len(sources))))
    arcs = Arcs(sources, targets, rng.random(len(sources)), vectors=vectors)
    yield Step("Gather", 2.0, pulses=arcs, readout=readout)
    yield Step("Sum", pins=(Pin(targets[0], "Σ", total),), readout=readout)


def flow(graph, hops, rng):
    sources, targets = incoming(graph, hops)
    weights = rng.dirichlet(np.ones(len(sources)))
    labels = tuple(f"{weight:.2f}" for weight in weights)
    yield Step("Head 1", 1.0, flow=Arcs(sources, targets, weights / weights.max(), labels=labels))


def merge(graph, hops, rng):
    yield Step("Apart", 0.3, NodeStyle())
    places = graph.positions.copy()
    places[list(hops)] = places[next(iter(hops))]
    yield Step("Merged", 0.3, NodeStyle(places=places), EdgeStyle())


ANIMATIONS = {steps.__name__: steps for steps in (field, messages, flow, merge)}
