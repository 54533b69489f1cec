"""Follows a node through edits, in which it may lose its id, and another node take that id."""

from dataclasses import replace

from engine.graphs.record import Graph


def noting_new_node(graph: Graph, node_id: str) -> Graph:
    return _noting(graph, node_id, f"{node_id} (added {len(graph.node_origins)})")


def noting_new_id(graph: Graph, old_id: str, new_id: str) -> Graph:
    return _noting(graph, new_id, dict(graph.node_origins).get(old_id, old_id))


def changed_ids(earlier: Graph, later: Graph) -> dict[str, str]:
    """What to call the earlier graph's nodes, so that equal ids mean the same node.

    A node that is gone, and whose id another has taken, gets an id that none has.
    """
    if earlier.node_origins == later.node_origins:
        return {}
    was, now = dict(earlier.node_origins), dict(later.node_origins)
    holders = {now.get(one, one): one for one in later.node_ids}
    found = {one: holders.get(was.get(one, one)) for one in earlier.node_ids}
    # A graph read from a file has no origins, and there an equal id is still the same node.
    others = {*found.values(), *filter(later.has_node, now)}
    return {
        old: new or f"{old} (deleted)"
        for old, new in found.items()
        if new != old and (new or old in others)
    }


def _noting(graph: Graph, node_id: str, origin: str) -> Graph:
    """No run knows a collection's nodes by their ids."""
    if graph.members is not None:
        return graph
    return replace(graph, node_origins=(*graph.node_origins, (node_id, origin)))
