"""The thing that a user asks about, by their own ids."""

from dataclasses import dataclass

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
