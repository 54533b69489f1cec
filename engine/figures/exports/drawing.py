"""A graph as the canvas shows it, with every style already turned into a colour or a size."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")]
Image = Annotated[str, Field(pattern=r"^data:image/svg\+xml;base64,[A-Za-z0-9+/=]+$")]


class _Finite(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class DrawnNode(_Finite):
    x: float
    y: float
    """In pixels, downwards."""
    radius: float
    fill: Colour
    ring: Colour
    ring_width: float = 1.5
    shape: Literal["dot", "square", "diamond", "triangle", "hexagon"] = "dot"
    opacity: float = 1
    label: str
    label_colour: Colour
    label_inside: bool = False
    tooltip: str


class DrawnEdge(_Finite):
    source: int
    target: int
    """A place in the drawing's list of nodes."""
    colour: Colour
    width: float = 1.4
    opacity: float = 1
    bend: float = 0
    """Parallel edges lie one apart. Positive is to the left."""
    arrow: bool = False
    dashed: bool = False
    label: str = ""
    tooltip: str = ""


class Drawing(_Finite):
    title: str
    note: str = ""
    paper: Colour
    ink: Colour
    legend: Image | None = None
    nodes: list[DrawnNode]
    edges: list[DrawnEdge]
