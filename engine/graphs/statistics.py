"""Counts and simple measures of a graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Table, Vectors

_TELLING_DEGREE = 5


@dataclass(frozen=True)
class Summary:
    graphs: int
    nodes: int
    edges: int
    """Parallel edges count one by one."""
    distinct_pairs: int
    self_loops: int
    hyperedges: int
    components: int
    isolated_nodes: int
    """Nodes that no edge or hyperedge joins to another node."""
    mean_degree: float


@dataclass(frozen=True)
class Homophily:
    observed: float
    """The share of edges between two labelled nodes whose ends have the same class."""
    chance: float
    """That share if those edges were wired at random, with every node keeping its degree."""


def summarise(graph: Graph) -> Summary:
    sizes = np.bincount(component_labels(graph))
    return Summary(
        graphs=graph.graph_count,
        nodes=graph.node_count,
        edges=graph.edge_count,
        distinct_pairs=distinct_pairs(graph),
        self_loops=int((graph.edges[0] == graph.edges[1]).sum()),
        hyperedges=len(graph.hyperedges.ids) if graph.hyperedges else 0,
        components=len(sizes),
        isolated_nodes=int((sizes == 1).sum()),
        mean_degree=float(graph.degrees.sum() / max(graph.node_count, 1)),
    )


def distinct_pairs(graph: Graph) -> int:
    """Pairs of nodes that an edge joins: ordered if directed, and with self-loops counted once."""
    sources, targets = graph.edges if graph.directed else np.sort(graph.edges, axis=0)
    keys = np.sort(sources.astype(np.int64) * graph.node_count + targets)
    return int(np.count_nonzero(np.diff(keys, prepend=-1)))


def degree_distribution(graph: Graph) -> tuple[Ints, Ints]:
    """The degrees that occur, rising, and how many nodes have each."""
    return np.unique(graph.degrees, return_counts=True)


def links(graph: Graph) -> sparse.csr_array:
    """Who touches whom: symmetric, of 0 and 1, with no diagonal.

    After the nodes comes a hub for each hyperedge, which touches its members.
    """
    ends, size = graph.edges[:, graph.edges[0] != graph.edges[1]], graph.node_count
    if graph.hyperedges is not None:
        ends = np.hstack([ends, graph.hyperedges.incidence + np.array([[0], [size]])])
        size += len(graph.hyperedges.ids)
    one_way = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))
    return (one_way + one_way.T).sign().sorted_indices()


def component_labels(graph: Graph) -> Ints:
    """Each node's component, numbered from 0. Direction is ignored, and hyperedges connect."""
    return csgraph.connected_components(links(graph), directed=False)[1][: graph.node_count]


def class_balance(graph: Graph) -> dict[str, int]:
    """How many graphs, else nodes, else edges have each class; empty if there are no classes."""
    tables = (graph.members.table if graph.members else Table(), graph.node_table, graph.edge_table)
    label = next((table.label_column for table in tables if table.label is not None), None)
    match label:
        case Categories():
            counts = np.bincount(label.codes[label.known], minlength=len(label.categories))
            return dict(zip(label.categories, counts.tolist(), strict=True))
        case Vectors():
            return dict(zip(label.names, (label.matrix != 0).sum(axis=0).tolist(), strict=True))
    return {}


def homophily(graph: Graph) -> Homophily | None:
    """None unless some edge joins two different nodes that both have a class."""
    label = graph.node_table.label_column
    if not isinstance(label, Categories):
        return None
    counted = label.known[graph.edges].all(axis=0) & (graph.edges[0] != graph.edges[1])
    if not counted.any():
        return None
    classes = label.codes[graph.edges[:, counted]]
    at_source, at_target = (
        np.bincount(side, minlength=len(label.categories)) / len(side) for side in classes
    )
    if not graph.directed:
        at_source = at_target = (at_source + at_target) / 2
    return Homophily(float((classes[0] == classes[1]).mean()), float(at_source @ at_target))


def telling_node(graph: Graph) -> str | None:
    """A node to look at first: one with a few neighbours, about half of them of another class."""
    if graph.node_count == 0:
        return None
    dullness = np.abs(graph.degrees - _TELLING_DEGREE)
    label = graph.node_table.label_column
    if isinstance(label, Categories):
        crosses = label.codes[graph.edges[0]] != label.codes[graph.edges[1]]
        crossings = np.bincount(graph.edges[:, crosses].ravel(), minlength=graph.node_count)
        dullness = dullness + 2 * np.abs(2 * crossings - graph.degrees)
    return graph.node_ids[int(dullness.argmin())]
