"""What a view of the Messages page consists of."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from engine.figures.animation import Animation
from engine.figures.palette import BySign
from engine.figures.scene import Scene
from engine.figures.style import NodeStyle
from engine.figures.wire import Json
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph

_DENSE_FROM_EDGES_A_NODE = 15


@dataclass(frozen=True, eq=False)
class View:
    animation: Animation
    panel: Json
    """The numbers beside the canvas. Its "kind" names the module in assets/arithmetic/panels."""
    focus: Ints | None = None
    note: str = ""
    rule: str = ""
    """The model's equation in LaTeX, for a view that does not unfold it."""
    repaints: bool = False
    """Whether its colours take the place of the predictions' throughout."""

    def on(self, scene: Scene) -> Scene:
        """A step that names no nodes shows them all as the scene has them."""
        focus = None if scene.graph.molecular else self.focus
        nodes = self._unpainted(scene.graph) if self.repaints else scene.nodes
        moves = (step.nodes and step.nodes.places is not None for step in self.animation.steps)
        if any(moves):
            # Atoms that leave their places no longer make a structural formula.
            scene = replace(scene, graph=replace(scene.graph, molecular=False, edge_types=None))
        steps = tuple(replace(one, nodes=one.nodes or scene.nodes) for one in self.animation.steps)
        animation = replace(self.animation, steps=steps)
        if scene.graph.edge_count > _DENSE_FROM_EDGES_A_NODE * scene.graph.node_count:
            # Faint edges that lie many deep would add up to an opaque ball.
            animation = replace(animation, backdrop=animation.backdrop / 4)
        return replace(scene, nodes=nodes, animation=animation, focus=focus)

    def _unpainted(self, graph: Graph) -> NodeStyle:
        """Beside a signed scale, a plain node's blue would read as a negative value."""
        first = self.animation.steps[0].nodes
        if graph.molecular or first is None or not isinstance(first.fill, BySign):
            return NodeStyle()
        return NodeStyle(fill=replace(first.fill, values=np.full(graph.node_count, np.nan)))
