"""Small seeded graphs, and untrained or briefly trained runs, for tests."""

from dataclasses import replace

import numpy as np
import torch

from engine.graphs.record import Graph, Hyperedges, Members
from engine.graphs.table import Categories, Numbers, Table
from engine.models.sparse import to_dense
from engine.training.inputs import Inputs
from engine.training.settings import choose_settings
from engine.training.train import train

CPU = torch.device("cpu")


def labelled_table(rng, codes, width=5):
    """Features that hint at the class, so that there is something to learn."""
    features = [
        Numbers(f"x{index}", rng.normal(size=len(codes)) + 2.0 * (codes % width == index))
        for index in range(width)
    ]
    label = Categories("class", codes, tuple("abc"[: codes.max() + 1]))
    return Table((*features, label), tuple(column.name for column in features), "class")


def random_graph(seed=0, nodes=24, edges=36, directed=False, weighted=False):
    """Has self-loops, parallel edges and an isolated last node: what shortcuts get wrong."""
    rng = np.random.default_rng(seed)
    pairs = rng.integers(nodes - 1, size=(edges, 2))
    pairs[:3, 1] = pairs[:3, 0]
    pairs[-1] = pairs[-2]
    return Graph.build(
        "random",
        [f"n{row}" for row in range(nodes)],
        pairs,
        directed=directed,
        weights=rng.uniform(0.5, 3, edges) if weighted else None,
        node_table=labelled_table(rng, np.arange(nodes) % 3),
    )


def random_collection(seed=0, graphs=30):
    """Rings and stars of 4 to 8 nodes, whose features also hint at which they are."""
    rng = np.random.default_rng(seed)
    sizes, kinds = rng.integers(4, 9, graphs), np.arange(graphs) % 2
    starts = np.cumsum(sizes) - sizes
    pairs = [
        (start + (0 if kind else node - 1) % size, start + node)
        for start, size, kind in zip(starts, sizes, kinds, strict=True)
        for node in range(kind, size)
    ]
    of_node = np.repeat(np.arange(graphs), sizes)
    nodes = labelled_table(rng, kinds[of_node])
    shape = Table((Categories("shape", kinds, ("ring", "star")),), label="shape")
    return Graph.build(
        "shapes",
        [str(node) for size in sizes for node in range(size)],
        pairs,
        node_table=Table(nodes.feature_columns, nodes.features),
        members=Members(tuple(f"g{row}" for row in range(graphs)), of_node, shape),
    )


def with_edge_details(graph, seed=0):
    """With three edge types (and some edges of none), and two numbers on each edge."""
    rng, count = np.random.default_rng(seed), graph.edge_count
    columns = tuple(Numbers(name, rng.normal(size=count)) for name in ("length", "age"))
    return replace(
        graph,
        edge_types=Categories("kind", rng.integers(-1, 3, count), ("cites", "likes", "owns")),
        edge_table=Table(columns, ("length", "age")),
    )


def with_hyperedges(graph, seed=0):
    """With five weighted hyperedges of four nodes. The last node is in none."""
    rng = np.random.default_rng(seed)
    nodes = np.concatenate([rng.choice(graph.node_count - 1, 4, replace=False) for _ in range(5)])
    incidence = np.stack([nodes, np.repeat(np.arange(5), 4)])
    ids = tuple(f"h{row}" for row in range(5))
    return replace(graph, hyperedges=Hyperedges(ids, incidence, rng.uniform(0.5, 2, 5)))


def with_inner_graphs(graph, seed=0):
    """With a ring or a star inside each node but the first two, listed in another order."""
    holders = graph.node_ids[:1:-1]
    inner = random_collection(seed, len(holders))
    return replace(graph, inner=replace(inner, members=Members(holders, inner.members.of_node)))


def quick_run(graph, model, task=None, seed=0, **options):
    """A few epochs: enough to move every weight, bias and running mean off its start."""
    changes = {"epochs": 4, "patience": 0} | options
    return train(graph, choose_settings(graph, model, task, seed, changes), "cpu")


def plain_outputs(predictor):
    """The plain forward pass on the whole graph, against which every shortcut is held."""
    inputs = Inputs.encode(predictor.graph, predictor.run.encoding, CPU)
    return predictor.network()(to_dense(inputs.features), replace(inputs.graph, plain=True)).numpy()


def dense_adjacency(graph, weighted=True):
    """Entry (i, j) is what node i receives from node j."""
    adjacency = np.zeros((graph.node_count, graph.node_count))
    for row, (source, target) in enumerate(graph.edges.T):
        weight = graph.weights[row] if weighted and graph.weights is not None else 1
        adjacency[target, source] += weight
        if not graph.directed and source != target:
            adjacency[source, target] += weight
    return adjacency
