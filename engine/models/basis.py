"""A few orthonormal vectors on each connected component, in which spectral layers filter."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from scipy.sparse import csgraph
from torch import Tensor

from engine.errors import UserError
from engine.models.grouping import Grouping
from engine.models.memory import require_room
from engine.models.tensors import GraphTensors
from engine.spectral.eigenpairs import TIE, lowest_eigenpairs
from engine.spectral.laplacian import normalised_laplacian

_MOST_EIGEN_NODES = 50_000
_TILE = 16


class Basis:
    """`vectors` is (nodes, rank): column k holds the k-th vector of every component.

    Nodes are laid out in tiles that each belong to one component, so that components of any
    sizes share one batched product.
    """

    def __init__(self, vectors: Tensor, component: Tensor) -> None:
        self.vectors = vectors
        self.count = int(component.max()) + 1
        groups = Grouping.by(component, self.count)
        tiles = -(-groups.counts // _TILE)
        shift = _TILE * (tiles.cumsum(0) - tiles) - groups.offsets[:-1]
        self._slots = groups.order.argsort() + shift[component]
        self._owners = torch.repeat_interleave(tiles)
        self._tiles = self._tiled(vectors)

    def analyse(self, signals: Tensor) -> Tensor:
        """From (nodes, width) to coefficients of shape (components, rank, width)."""
        parts = self._tiles.mT @ self._tiled(signals)
        return parts.new_zeros(self.count, *parts.shape[1:]).index_add_(0, self._owners, parts)

    def synthesise(self, coefficients: Tensor) -> Tensor:
        """From coefficients back to (nodes, width)."""
        signals = self._tiles @ coefficients.index_select(0, self._owners)
        return signals.flatten(0, 1).index_select(0, self._slots)

    def _tiled(self, rows: Tensor) -> Tensor:
        require_room(
            len(self._owners) * max(_TILE, self.vectors.shape[1]) * rows.shape[1],
            "The spectral coefficients of this graph",
            "Choose a lower rank or width, or keep only the largest component.",
        )
        padded = rows.new_zeros(len(self._owners) * _TILE, rows.shape[1])
        return padded.index_copy_(0, self._slots, rows).unflatten(0, (-1, _TILE))


def undirected(graph: GraphTensors) -> GraphTensors:
    """With each directed edge also running backwards, under the same record row and scale."""
    return graph.derive(_with_reversed_arcs) if graph.directed else graph


def affinity(graph: GraphTensors) -> Tensor:
    """For each arc of an undirected graph, its entry of D^-½ A D^-½, in double precision."""
    ends, weights = both_ways(graph, graph.edge_weight.double())
    degree = weights.new_zeros(graph.node_count).index_add(0, ends[0], weights.abs())
    scale = torch.where(degree > 0, degree, 1).rsqrt()
    source, target = graph.edge_index
    return scale.index_select(0, source) * graph.edge_weight * scale.index_select(0, target)


def both_ways(graph: GraphTensors, entries: Tensor) -> tuple[Tensor, Tensor]:
    """The arcs and entries of (M + Mᵀ) / 2: a sampler or a mask may treat one direction alone."""
    return torch.cat([graph.edge_index, graph.edge_index.flip(0)], dim=1), entries.repeat(2) / 2


def components(graph: GraphTensors) -> Tensor:
    links = (np.ones(graph.arc_count, dtype=bool), tuple(graph.edge_index.cpu().numpy()))
    adjacency = sparse.coo_array(links, shape=(graph.node_count,) * 2)
    labels = csgraph.connected_components(adjacency, directed=False)[1]
    return torch.tensor(labels, dtype=torch.int64, device=graph.device)


@dataclass(frozen=True, eq=False)
class Spectrum:
    vectors: Tensor
    """Shape (nodes, rank); zero past a component's last kept vector."""
    values: Tensor
    """Shape (components, rank)."""
    component: Tensor


@dataclass(frozen=True)
class LowestFrequencies:
    """For `graph.derive`: at most `count` eigenpairs of each component's normalised Laplacian.

    A repeated eigenvalue is kept whole or not at all, since part of its space would depend on
    the order of the nodes.
    """

    count: int

    def __call__(self, graph: GraphTensors) -> Spectrum:
        largest = int(torch.bincount(graph.member).max())
        if largest > _MOST_EIGEN_NODES:
            raise UserError(
                f"Eigenvectors are found for graphs of up to {_MOST_EIGEN_NODES:,} nodes, and this "
                f"one has {largest:,}. Choose cheb or lanczos, which need none."
            )
        rank = min(self.count, largest)
        require_room(
            8 * graph.node_count * rank,
            f"Finding {rank} eigenvectors of {graph.node_count:,} nodes",
            "Ask for fewer, or choose cheb or lanczos, which need none.",
        )
        arcs, weights = (part.cpu().numpy() for part in both_ways(graph, graph.edge_weight))
        laplacian = normalised_laplacian(arcs, weights, graph.node_count)
        vectors = np.zeros((graph.node_count, rank), dtype=np.float32)
        component = np.zeros(graph.node_count, dtype=np.int64)
        values, first = [], 0
        for pairs in lowest_eigenpairs(laplacian, rank + 1):
            found = pairs.values[:, :rank]
            whole = found < pairs.values[:, rank:].min(axis=1, keepdims=True, initial=3) - TIE
            vectors[pairs.nodes, : found.shape[1]] = pairs.vectors[..., :rank] * whole[:, None]
            values.append(np.pad(found, ((0, 0), (0, rank - found.shape[1]))))
            component[pairs.nodes] = first + np.arange(len(found))[:, None]
            first += len(found)
        parts = (vectors, np.concatenate(values, dtype=np.float32), component)
        return Spectrum(*(torch.tensor(part, device=graph.device) for part in parts))


def _with_reversed_arcs(graph: GraphTensors) -> GraphTensors:
    source, target = graph.edge_index
    proper = (source != target).nonzero().flatten()
    doubled = graph.take_arcs(torch.cat([torch.arange(graph.arc_count).to(proper), proper]))
    arcs = torch.cat([graph.edge_index, graph.edge_index[:, proper].flip(0)], dim=1)
    return replace(doubled, edge_index=arcs, directed=False)
