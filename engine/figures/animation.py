"""An animation as plain data, which the browser plays with no help from the server."""

from __future__ import annotations

from dataclasses import dataclass

from engine.figures.palette import Colouring
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Arcs:
    """Paths from node to node. They need not be edges: an added self-loop is drawn as a loop."""

    sources: Ints
    targets: Ints
    strength: Floats | float = 1.0
    """From 0 to 1. If any is larger, all are divided by the largest."""
    edge_rows: Ints | None = None
    """Which of several parallel edges each arc follows; negative for none."""
    vectors: Floats | None = None
    """Shape (arcs, channels). The first channels travel as a heat strip."""
    labels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Pin:
    """A short text, a heat strip or both, held above a node."""

    row: int
    text: str = ""
    vector: Floats | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """One line of the readout: a name, a short text, and a strip that gives numbers on hover."""

    name: str
    vector: Floats | None = None
    text: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    """One state of the picture, which fades in from the step before.

    A step is complete in itself. What it names is opaque unless it gives an opacity, and keeps
    the scene's look wherever it gives no other. The rest falls back to `Animation.backdrop`.
    """

    caption: str
    seconds: float = 1.6
    nodes: NodeStyle | None = None
    edges: EdgeStyle | None = None
    pulses: Arcs | None = None
    """Each travels once from its source to its target."""
    flow: Arcs | None = None
    """Streams without end, as thick and as bright as each arc is strong."""
    pins: tuple[Pin, ...] = ()
    readout: tuple[Reading, ...] = ()

    @property
    def colourings(self) -> tuple[Colouring, ...]:
        styles = (style for style in (self.nodes, self.edges) if style is not None)
        return tuple(colouring for style in styles for colouring in style.colourings)


@dataclass(frozen=True, eq=False)
class Animation:
    steps: tuple[Step, ...]
    backdrop: float = 0.16
    """The opacity of whatever the current step does not name."""
    autoplay: bool = True
    """Otherwise, and under reduced motion, it opens at rest on its last step."""

    def __post_init__(self) -> None:
        if not self.steps:
            raise ValueError("an animation needs a step")
