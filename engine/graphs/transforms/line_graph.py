"""The line graph, which turns questions about edges into questions about nodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Floats, Ints
from engine.graphs.edits.lookup import free_name
from engine.graphs.leaks import is_copy
from engine.graphs.limits import MAX_EDGES, MAX_NODES
from engine.graphs.lineage import noting_edges_of
from engine.graphs.record import Graph
from engine.graphs.table import Column, Numbers, Table
from engine.graphs.transforms.declaration import Transform
from engine.options import Options


def _obstacle(graph: Graph) -> str | None:
    if graph.edge_count == 0:
        return "The graph has no edges to turn into nodes."
    if graph.edge_count > MAX_NODES:
        return f"It would have {graph.edge_count:,} nodes, and the limit is {MAX_NODES:,}."
    if graph.directed:
        leaving, arriving = (np.bincount(side, minlength=graph.node_count) for side in graph.edges)
        edges = int(leaving @ arriving)
    else:
        edges = int(graph.degrees @ (graph.degrees - 1)) // 2
    if edges > MAX_EDGES:
        return (
            f"It would have about {edges:,} edges, and the limit is {MAX_EDGES:,}. "
            "Take a k-hop subgraph first."
        )
    return None


def _line_graph(graph: Graph, _options: Options, _selected: Sequence[str]) -> Graph:
    members = None
    notes = [f"Each node is an edge of '{graph.name}', with that edge's values."]
    if graph.members is not None:
        graph, dropped = _members_with_edges(graph)
        assert graph.members is not None
        members = replace(graph.members, of_node=graph.members.of_node[graph.edges[0]])
        notes += [f"{dropped:,} graphs with no edges are left out."] if dropped else []
    names, joint = graph.display_names, "→" if graph.directed else "–"
    made = Graph.build(
        f"Line graph of {graph.name}",
        [str(edge_id) for edge_id in graph.edge_ids.tolist()],
        _touching_edges(graph),
        directed=graph.directed,
        node_table=_edge_values(graph),
        node_names=tuple(f"{names[a]}{joint}{names[b]}" for a, b in graph.edges.T.tolist()),
        positions=_midpoints(graph),
        members=members,
        split=None if members is None else graph.split,
        source=graph.source,
        notes=tuple(notes),
    )
    return noting_edges_of(graph, made)


def _members_with_edges(graph: Graph) -> tuple[Graph, int]:
    """Those members, with their edges in the members' order; and how many others there were."""
    assert graph.members is not None
    owners = graph.members.of_node[graph.edges[0]]
    kept = graph.take_edges(np.argsort(owners, kind="stable")).take_members(np.unique(owners))
    return kept, graph.graph_count - kept.graph_count


def _touching_edges(graph: Graph) -> Ints:
    """Pairs of edges that share an end; if directed, where the first ends and the second starts."""
    rows, shape = np.arange(graph.edge_count), (graph.edge_count, graph.node_count)
    starts, ends = (
        sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, side)), shape=shape)
        for side in graph.edges
    )
    touching = (
        ends @ starts.T if graph.directed else sparse.triu((starts + ends) @ (starts + ends).T, 1)
    )
    return np.column_stack(touching.tocsr().sorted_indices().nonzero())


def _edge_values(graph: Graph) -> Table:
    """The edge table, weights and types. With nothing else to predict, the type is the label."""
    table = graph.edge_table
    extras: list[Column] = []
    if graph.weights is not None:
        extras.append(Numbers(free_name("weight", table.names), graph.weights))
    if graph.edge_types is not None:
        extras.append(replace(graph.edge_types, name=free_name(graph.edge_types.name, table.names)))
        if table.label is None and not (graph.members and graph.members.table.label):
            table = replace(table.with_column(extras[-1]), label=extras.pop().name)
    label = table.label_column
    features = [one.name for one in extras if label is None or not is_copy(one, label)]
    return Table((*table.columns, *extras), (*table.features, *features), table.label)


def _midpoints(graph: Graph) -> Floats | None:
    """Of edges that share a midpoint, all but the first are left for the layout to place."""
    if graph.positions is None:
        return None
    points = graph.positions[graph.edges].mean(axis=0)
    owners = graph.member_of_node[graph.edges[0]]
    first = np.unique(np.column_stack([owners, points.round(9)]), axis=0, return_index=True)[1]
    positions = np.full_like(points, np.nan)
    positions[first] = points[first]
    return positions


LINE_GRAPH = Transform(
    "line-graph",
    "Line graph",
    "Each edge becomes a node, joined to the edges that it touches; sometimes called the dual.",
    _line_graph,
    _obstacle,
)
