"""Follows a node through edits, in which it may lose its id, and another node take that id."""

import secrets
from dataclasses import replace

from engine.graphs.record import Graph


def noting_new_node(graph: Graph, node_id: str) -> Graph:
    """The origin is random, since after an undo a count would come round again."""
    return _noting(graph, (node_id, f"{node_id} (added {secrets.token_hex(4)})"))


def noting_edges_of(source: Graph, line_graph: Graph) -> Graph:
    """A line graph's nodes may have the ids of its source's nodes, but are its edges."""
    known = dict(source.node_origins)
    ends = [known.get(one, one) for one in source.node_ids]
    rows = zip(line_graph.node_ids, source.edges.T.tolist(), strict=True)
    return _noting(line_graph, *((one, f"{one} ({ends[a]}, {ends[b]})") for one, (a, b) in rows))


def noting_new_id(graph: Graph, old_id: str, new_id: str) -> Graph:
    return _noting(graph, (new_id, dict(graph.node_origins).get(old_id, old_id)))


def changed_ids(earlier: Graph, later: Graph) -> dict[str, str]:
    """What to call the earlier graph's nodes, so that equal ids mean the same node.

    A node that is gone, and whose id another has taken, gets an id that none has.
    """
    if earlier.node_origins == later.node_origins:
        return {}
    was, now = dict(earlier.node_origins), dict(later.node_origins)
    holders = {now.get(one, one): one for one in later.node_ids}
    found = {one: holders.get(was.get(one, one)) for one in earlier.node_ids}
    return {
        old: new or f"{old} (deleted)"
        for old, new in found.items()
        if new != old and (new or later.has_node(old))
    }


def _noting(graph: Graph, *origins: tuple[str, str]) -> Graph:
    """No run knows a collection's nodes by their ids."""
    if graph.members is not None:
        return graph
    return replace(graph, node_origins=graph.node_origins + origins)
