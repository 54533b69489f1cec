"""Which prediction a selection on the canvas stands for."""

import numpy as np

from engine.errors import UserError
from engine.figures.scene import Selection
from engine.training.target import Target
from engine.workspace.desk import Desk


def selected_target(desk: Desk, task: str) -> Target:
    if task == "graph":
        return Target(graph=desk.member)
    if task in ("edge", "link"):
        return Target(link=_selected_pair(desk, any_pair=task == "link"), graph=desk.member)
    return Target(desk.node, graph=desk.member)


def selection_of(desk: Desk, target: Target) -> Selection:
    if target.link is None:
        return Selection(() if target.node is None else (target.node,))
    rows = desk.shown.edge_rows(*target.link)[:1]
    return Selection(target.link, tuple(desk.shown.edge_ids[rows].tolist()))


def _selected_pair(desk: Desk, any_pair: bool) -> tuple[str, str]:
    """The last two nodes chosen, else the edge chosen, else an edge of the desk's node."""
    graph, selection = desk.shown, desk.bookmarks.selection
    nodes = [node for node in selection.nodes if graph.has_node(node)]
    if len(nodes) > 1 and (any_pair or len(graph.edge_rows(*nodes[-2:]))):
        return nodes[-2], nodes[-1]
    chosen = np.isin(graph.edge_ids, selection.edges[-1:])
    touching = (graph.edges == graph.node_row(desk.node or "")).any(axis=0)
    for wanted in (chosen, touching, np.ones(graph.edge_count, bool)):
        if wanted.any():
            source, target = graph.edges[:, wanted.argmax()]
            return graph.node_ids[source], graph.node_ids[target]
    raise UserError("This run predicts edges, and the graph has none. Draw one on the Graph page.")
