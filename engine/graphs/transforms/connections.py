"""Transforms that open more ways for messages to travel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.graphs.edits.edges import SetDirected
from engine.graphs.edits.lookup import free_name
from engine.graphs.limits import MAX_EDGES, MAX_NODES
from engine.graphs.record import Graph
from engine.graphs.stacking import append_edges, append_nodes, stored_positions
from engine.graphs.transforms.declaration import Transform
from engine.options import Options


def _past_limits(graph: Graph, more_nodes: int, more_edges: int) -> str | None:
    if graph.node_count + more_nodes > MAX_NODES or graph.edge_count + more_edges > MAX_EDGES:
        return f"It would pass the limit of {MAX_NODES:,} nodes or {MAX_EDGES:,} edges."
    return None


def _master_node(graph: Graph, _options: Options, _selected: Sequence[str]) -> Graph:
    owners = graph.member_of_node
    masters, nodes = np.arange(graph.graph_count), np.arange(graph.node_count)
    ids = [free_name("master", set(graph.node_ids))] * graph.graph_count
    spokes = np.stack([graph.node_count + owners, nodes])
    if graph.directed:
        spokes = np.hstack([spokes, spokes[::-1]])
    grown = append_nodes(graph, ids, _above_each(graph, owners), masters)
    grown = append_edges(grown, spokes, "master")
    return grown.take_nodes(np.argsort(np.concatenate([owners, masters]), kind="stable"))


def _above_each(graph: Graph, owners: Ints) -> Floats:
    """A point above each member's drawing."""
    low, high = (np.full((graph.graph_count, 2), np.nan) for _ in range(2))
    np.fmin.at(low, owners, stored_positions(graph))
    np.fmax.at(high, owners, stored_positions(graph))
    extent = (high - low).max(axis=1)
    lift = np.where(extent > 0, extent / 5, 1)
    return np.column_stack([(low[:, 0] + high[:, 0]) / 2, high[:, 1] + lift])


def _without_loop(graph: Graph) -> Ints:
    sources, targets = graph.edges
    return np.delete(np.arange(graph.node_count), sources[sources == targets])


def _self_loops(graph: Graph, _options: Options, _selected: Sequence[str]) -> Graph:
    return append_edges(graph, np.tile(_without_loop(graph), (2, 1)), "self-loop")


def _loops_obstacle(graph: Graph) -> str | None:
    wanted = len(_without_loop(graph))
    return _past_limits(graph, 0, wanted) if wanted else "Every node already has a self-loop."


def _symmetrise(graph: Graph, _options: Options, _selected: Sequence[str]) -> Graph:
    undirected = SetDirected(False).apply(graph)
    if merged := graph.edge_count - undirected.edge_count:
        note = f"Symmetrising merged {merged:,} edges with their opposites."
        return replace(undirected, notes=(*graph.notes, note))
    return undirected


MASTER_NODE = Transform(
    "master-node",
    "Master node",
    "One new node joins all the others, so that any two are at most two hops apart.",
    _master_node,
    lambda graph: _past_limits(graph, graph.graph_count, graph.node_count * (1 + graph.directed)),
)
SELF_LOOPS = Transform(
    "self-loops",
    "Self-loops",
    "Each node gets an edge to itself, so that its own features are among its messages.",
    _self_loops,
    _loops_obstacle,
)
SYMMETRISE = Transform(
    "symmetrise",
    "Symmetrise",
    "Every edge runs both ways; two opposite edges become one, with the greater weight.",
    _symmetrise,
    lambda graph: None if graph.directed else "The graph is already undirected.",
)
