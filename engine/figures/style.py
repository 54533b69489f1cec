"""How nodes and edges look, in a scene or in one step of an animation.

Arrays have one entry for each of `rows`, or for each row of the whole graph when `rows` is None.
A single number stands for all of them.
"""

from __future__ import annotations

from dataclasses import dataclass

from engine.figures.palette import Colouring
from engine.graphs.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class NodeStyle:
    rows: Ints | None = None
    fill: Colouring | None = None
    """The prediction or a score. In a molecule it is a halo behind the atom."""
    ring: Colouring | None = None
    """The truth."""
    size: Floats | float | None = None
    """A multiple of the usual radius; 0.6 to 2 looks well."""
    opacity: Floats | float | None = None
    glow: Floats | float | None = None
    """From 0 to 1: a soft light in the accent colour."""
    places: Floats | None = None
    """Shape (rows, 2), in the graph's units: where the nodes are shown instead. Edges follow."""

    @property
    def colourings(self) -> tuple[Colouring, ...]:
        return tuple(one for one in (self.fill, self.ring) if one is not None)


@dataclass(frozen=True, eq=False)
class EdgeStyle:
    rows: Ints | None = None
    colour: Colouring | None = None
    """In place of the edge types' colours. In a molecule it is a halo behind the bond."""
    width: Floats | float | None = None
    """In pixels, in place of the weights' widths; 1 to 8 looks well."""
    opacity: Floats | float | None = None
    glow: Floats | float | None = None
    """From 0 to 1: how far the edge takes the accent colour."""
    labels: tuple[str, ...] | None = None
    """Written on the edges where there is room; an empty text writes nothing."""

    @property
    def colourings(self) -> tuple[Colouring, ...]:
        return () if self.colour is None else (self.colour,)
