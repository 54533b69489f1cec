"""The thing that a user asks about, by their own ids."""

from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph


@dataclass(frozen=True)
class Target:
    """A node, a pair of nodes, or a graph of a collection. There, nodes need their graph too."""

    node: str | None = None
    link: tuple[str, str] | None = None
    graph: str | None = None

    def __str__(self) -> str:
        if self.link is not None:
            return " ".join(self.link)
        return (self.graph or "") if self.node is None else self.node

    def holder(self, graph: Graph) -> Graph:
        """The one graph that the target is, or lies in."""
        return graph if self.graph is None else graph.member(self.graph)

    def link_ends(self, graph: Graph) -> tuple[Graph, Ints]:
        """The graph that holds the pair, and the rows of its two nodes there."""
        if self.link is None:
            raise UserError("This run predicts pairs of nodes. Name two as the link.")
        holder = self.holder(graph)
        return holder, np.array([holder.node_row(end) for end in self.link])
