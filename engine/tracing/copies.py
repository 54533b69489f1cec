"""Names the copies of a graph, for a model that works on a bag of them."""

from dataclasses import dataclass

from engine.graphs.record import Graph
from engine.models.tensors import ADDED, Copies, GraphTensors
from engine.tracing.recorder import LayerCall


@dataclass(frozen=True)
class Copy:
    member: int
    """Which graph of the bag it is."""
    name: str


def copies_holding(row: int, calls: list[LayerCall], graph: Graph) -> list[Copy]:
    """The copies that hold this node, the most telling first. Empty for any other model."""
    bag = next((call.graph for call in calls if call.graph.copies is not None), None)
    if bag is None or (copies := bag.copies) is None:
        return []
    members, rows = bag.member[bag.node_rows == row].tolist(), copies.rows.tolist()
    if copies.change != "without edge":
        # A node's own ego-net says the most about it, and the copy that cuts it off the least.
        own_first = copies.change == "round node"
        members.sort(key=lambda member: (rows[member] == row) != own_first)
    return [Copy(member, _name(copies, rows[member], graph)) for member in members]


def copy_names(bag: GraphTensors, graph: Graph) -> list[str]:
    assert bag.copies is not None
    return [_name(bag.copies, row, graph) for row in bag.copies.rows.tolist()]


def _name(copies: Copies, row: int, graph: Graph) -> str:
    if row == ADDED:
        return "with nothing changed"
    if copies.change != "without edge":
        return f"{copies.change} {graph.node_ids[row]}"
    joint = "→" if graph.directed else "–"
    return f"{copies.change} {joint.join(graph.node_ids[end] for end in graph.edges[:, row])}"
