"""Small graphs with something plain to learn for every task."""

from dataclasses import replace

import numpy as np

from engine.graphs.record import Graph, Hyperedges, Members
from engine.graphs.table import Categories, Numbers, Table
from tests.samples import labelled_table


def blocks(seed=0, nodes=60, directed=False):
    """Three dense blocks, which features hint at. An edge's label is its lower block."""
    rng = np.random.default_rng(seed)
    block = np.arange(nodes) % 3
    chance = np.where(block[:, None] == block, 24 / nodes, 0.6 / nodes)
    pairs = np.argwhere(np.triu(rng.random((nodes, nodes)) < chance, 1))
    kind = Categories("kind", block[pairs].min(axis=1), ("p", "q", "r"))
    length = Numbers("length", rng.normal(size=len(pairs)))
    return Graph.build(
        "blocks",
        [f"n{row}" for row in range(nodes)],
        pairs,
        directed=directed,
        node_table=labelled_table(rng, block),
        edge_table=Table((kind, length), ("length",), "kind"),
    )


def with_every_part(graph):
    """With edge types, hyperedges and inner graphs too, so that no model lacks its input."""
    rng, rows = np.random.default_rng(0), np.arange(graph.node_count)
    groups = rows % 3 + 3 * (rows // 15) if graph.members is None else graph.members.of_node
    graph = replace(
        graph,
        edge_types=Categories("type", rng.integers(2, size=graph.edge_count), ("s", "t")),
        hyperedges=Hyperedges(tuple(map(str, np.unique(groups))), np.stack([rows, groups])),
    )
    if graph.members is not None:
        return graph
    inner = Graph.build(
        "inner",
        ["a", "b"] * len(rows),
        np.arange(2 * len(rows)),
        node_table=Table((Numbers("y", np.repeat(rows % 3, 2).astype(float)),), ("y",)),
        members=Members(graph.node_ids, np.repeat(rows, 2)),
    )
    return replace(graph, inner=inner)


def with_label(graph, item, label):
    """With this column as the label of its nodes, edges or graphs."""

    def relabel(table):
        return replace(table.with_column(label), label=label.name)

    if item == "graph":
        return replace(graph, members=replace(graph.members, table=relabel(graph.members.table)))
    return replace(graph, **{f"{item}_table": relabel(getattr(graph, f"{item}_table"))})


def same_weights(first, second, prefix=""):
    names = [name for name in first.weights if name.startswith(prefix)]
    assert names
    return all(np.array_equal(first.weights[name], second.weights[name]) for name in names)
