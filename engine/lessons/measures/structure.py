"""Measures of the graph on show."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.errors import UserError
from engine.graphs import statistics
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure, share
from engine.spectral.laplacian import adjacency_of


@Measure
def nodes(bench: Bench) -> float:
    return bench.shown.node_count


@Measure
def edges(bench: Bench) -> float:
    return bench.shown.edge_count


@Measure
def hyperedges(bench: Bench) -> float:
    return len(bench.shown.hyperedges.ids) if bench.shown.hyperedges else 0


@Measure
def joined_pairs(bench: Bench) -> float:
    return sparse.triu(adjacency_of(bench.shown), 1).nnz


@Measure
def components(bench: Bench) -> float:
    return len(set(statistics.component_labels(bench.shown)))


@Measure
def degree(bench: Bench, node: str) -> float:
    return bench.shown.degrees[bench.shown.node_row(node)]


@Measure
def hyperedges_at(bench: Bench, node: str) -> float:
    row, found = bench.shown.node_row(node), bench.shown.hyperedges
    return (found.incidence[0] == row).sum() if found else 0


@Measure
def lowest_degree(bench: Bench) -> float:
    return bench.shown.degrees.min()


@Measure
def highest_degree(bench: Bench) -> float:
    return bench.shown.degrees.max()


@Measure
def walks(bench: Bench, start: str, end: str, steps: int) -> float:
    graph, (source, target) = bench.shown, bench.shown.arcs[0]
    counts = np.eye(1, graph.node_count, graph.node_row(start))[0]
    for _ in range(steps):
        counts = np.bincount(target, counts[source], graph.node_count)
    return counts[graph.node_row(end)]


@Measure
def within(bench: Bench, node: str, hops: int) -> float:
    return (hops_from(bench, node) <= hops).sum()


@share
def largest_class(bench: Bench) -> float:
    sizes = statistics.class_balance(bench.case.graph).values()
    if not sizes:
        raise UserError("This graph has no classes.")
    return max(sizes) / sum(sizes)


@share
def homophily(bench: Bench) -> float:
    if (found := statistics.homophily(bench.shown)) is None:
        raise UserError("Homophily needs edges between nodes that have classes.")
    return found.observed


def hops_from(bench: Bench, node: str) -> np.ndarray:
    graph = bench.shown
    return csgraph.dijkstra(abs(adjacency_of(graph)), unweighted=True, indices=graph.node_row(node))
