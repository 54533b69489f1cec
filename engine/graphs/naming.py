"""What pictures and captions call a node."""

from engine.graphs.record import Graph


def node_name(graph: Graph, row: int) -> str:
    """Atoms share their names, so each gets its id as well. A master node has no row."""
    if row < 0:
        return "master"
    name = graph.display_names[row] or graph.node_ids[row]
    return f"{name}{graph.node_ids[row]}" if graph.molecular else name
