"""What a transform declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.options import Options


@dataclass(frozen=True)
class Transform:
    name: str
    title: str
    summary: str
    change: Callable[[Graph, Any, Sequence[str]], Graph]
    """Given the graph, options of the type of `options`, and the ids of the selected nodes."""
    obstacle: Callable[[Graph], str | None] = lambda _: None
    options: Options = field(default_factory=Options)
    uses_selection: bool = False

    def why_not(self, graph: Graph) -> str | None:
        """The reason that it cannot be applied to this graph, if there is one."""
        return self.obstacle(graph) if graph.node_count else "The graph is empty."

    def apply(
        self, graph: Graph, options: Options | None = None, selected: Sequence[str] = ()
    ) -> Graph:
        if reason := self.why_not(graph):
            raise UserError(f"{self.title}: {reason}")
        return self.change(graph, options or self.options, selected)
