"""Everything that the canvas shows of one graph."""

from __future__ import annotations

from dataclasses import dataclass, field

from engine.figures.animation import Animation
from engine.figures.palette import Colouring
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Texts

Detail = Numbers | Categories | Texts
"""A line of a tooltip, "name: value", for each row; left out where the value is missing."""


@dataclass(frozen=True)
class Selection:
    """Node ids in the order in which they were chosen, and edge ids."""

    nodes: tuple[str, ...] = ()
    edges: tuple[int, ...] = ()

    @property
    def node(self) -> str | None:
        """The node chosen last."""
        return self.nodes[-1] if self.nodes else None


@dataclass(frozen=True)
class Link:
    """A dashed line between two node rows that is no edge of the graph: a predicted link, say."""

    source: int
    target: int
    label: str = ""
    strength: float = 1.0


@dataclass(frozen=True, eq=False)
class Scene:
    """Rows are always those of the whole graph, even where only a part of it is drawn."""

    graph: Graph
    """One graph, or one member of a collection."""
    nodes: NodeStyle = field(default_factory=NodeStyle)
    edges: EdgeStyle = field(default_factory=EdgeStyle)
    selection: Selection = field(default_factory=Selection)
    focus: Ints | None = None
    """Node rows to frame and enlarge. The others fade."""
    node_details: tuple[Detail, ...] = ()
    edge_details: tuple[Detail, ...] = ()
    links: tuple[Link, ...] = ()
    links_title: str = "predicted link"
    caption: str = ""
    animation: Animation | None = None

    def __post_init__(self) -> None:
        if self.graph.graph_count > 1:
            raise ValueError("a scene shows one member of a collection")

    @property
    def colourings(self) -> tuple[Colouring, ...]:
        steps = self.animation.steps if self.animation else ()
        animated = (colouring for step in steps for colouring in step.colourings)
        return (*self.nodes.colourings, *self.edges.colourings, *animated)
