"""The part of a graph whose spectrum is on show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np
from plotly import graph_objects as go
from scipy import sparse
from scipy.sparse import csgraph

from engine.errors import UserError
from engine.figures.palette import Colouring
from engine.figures.predictions import label_scene
from engine.figures.scene import Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.graphs.table import Categories
from engine.spectral.eigenpairs import Solving
from engine.spectral.laplacian import Kind, adjacency_of, laplacian_of
from engine.spectral.spectrum import Spectrum, lowest_spectrum
from engine.training.device import choose_device

FAINT_EDGES = 0.35
"""At full strength, a large graph's edges would outshine the colours of its small nodes."""
_MOST_NODES = 200_000
_LARGE_FROM_NODES = 150


@dataclass(frozen=True, eq=False)
class View:
    scene: Scene
    chart: go.Figure | None
    note: str
    verdict: str = ""


@dataclass(frozen=True, eq=False)
class Piece:
    graph: Graph
    rows: Ints
    adjacency: sparse.csr_array
    """Among those rows."""

    @classmethod
    def whole(cls, graph: Graph) -> Piece:
        if graph.node_count == 0:
            raise UserError("The graph has no nodes. Draw some, or open a graph.")
        if graph.node_count > _MOST_NODES:
            raise UserError(
                f"This page takes graphs of up to {_MOST_NODES:,} nodes. Take a part of this one, "
                "or use the command “hopscope spectrum”."
            )
        return cls(graph, np.arange(graph.node_count), adjacency_of(graph))

    @cached_property
    def component(self) -> Ints:
        return csgraph.connected_components(self.adjacency, directed=False)[1]

    @cached_property
    def laplacian(self) -> sparse.csr_array:
        return laplacian_of(self.adjacency)

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for the same matrix, as after a node has been dragged."""
        parts = (self.adjacency.indptr, self.adjacency.indices, self.adjacency.data)
        return blake2b(b"".join(part.tobytes() for part in parts)).digest()

    @cached_property
    def largest(self) -> Piece:
        kept = np.flatnonzero(self.component == np.bincount(self.component).argmax())
        return Piece(self.graph, self.rows[kept], self.adjacency[kept][:, kept])

    def spread(self, values: Floats | Ints) -> Floats:
        """With a row for each node of the graph: NaN outside the piece."""
        spread = np.full(self.graph.node_count, np.nan)
        spread[self.rows] = values
        return spread

    def scene(self, fill: Colouring | None = None, caption: str = "") -> Scene:
        """The piece in this fill or, without one, in its label's colours."""
        opacity = np.nan_to_num(self.spread(np.ones(len(self.rows))), nan=0.15)
        nodes = NodeStyle(fill=fill or label_scene(self.graph).nodes.fill, opacity=opacity)
        is_large = self.graph.node_count > _LARGE_FROM_NODES
        edges = EdgeStyle(opacity=FAINT_EDGES if fill and is_large else None)
        return Scene(self.graph, nodes, edges, caption=caption)

    @property
    def suits_rings(self) -> bool:
        """Rings would hide the fill of a large graph's small nodes."""
        return self.graph.node_count <= _LARGE_FROM_NODES and not self.graph.molecular

    @property
    def classes(self) -> Categories | None:
        label = self.graph.node_table.label_column
        return label.take(self.rows) if isinstance(label, Categories) else None


def spectrum_job(
    adjacency: sparse.csr_array, count: int, kind: Kind, report: Callable[[float], None]
) -> Spectrum:
    return lowest_spectrum(adjacency, count, kind, Solving(choose_device().type, report))


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def growing_counts(last: int) -> list[int]:
    """From 1 to `last`, ever further apart."""
    return np.unique(np.geomspace(1, last, 14).round().astype(int)).tolist()
