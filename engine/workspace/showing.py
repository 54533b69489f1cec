"""What a canvas draws of a graph: all of it, or one member of a collection."""

from dataclasses import replace

import numpy as np

from engine.graphs.layout import with_positions
from engine.graphs.record import Graph


def placed(graph: Graph) -> Graph:
    """A collection's members are laid out one at a time, as they are shown."""
    return with_positions(graph) if graph.graph_count == 1 else graph


def shown_part(graph: Graph, member: str | None) -> Graph:
    return with_positions(graph.member(member)) if member and graph.graph_count > 1 else graph


def with_shown_part(graph: Graph, member: str | None, shown: Graph) -> Graph:
    """The whole graph, after the nodes on show have been moved."""
    if graph.members is None or graph.graph_count == 1:
        return shown
    stored = graph.positions
    positions = np.full((graph.node_count, 2), np.nan) if stored is None else stored.copy()
    positions[graph.members.of_node == graph.member_row(member or "")] = shown.positions
    return replace(graph, positions=positions)
