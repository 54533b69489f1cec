"""A graph's symmetric adjacency, and its three Laplacians."""

from typing import Literal

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph, Hyperedges

Kind = Literal["normalised", "plain", "random-walk"]

_MOST_HYPEREDGE_PAIRS = 20_000_000


def adjacency_of(graph: Graph) -> sparse.csr_array:
    """Parallel edges add up. Of two opposite directed edges, the heavier counts."""
    arcs, rows = graph.arcs
    weights = np.ones(graph.edge_count) if graph.weights is None else graph.weights
    entries = np.nan_to_num(weights, nan=1.0).astype(np.float64)[rows]
    adjacency = sparse.csr_array((entries, tuple(arcs)), shape=(graph.node_count,) * 2)
    if graph.directed:
        adjacency = adjacency.maximum(adjacency.T).maximum(0) + adjacency.minimum(
            adjacency.T
        ).minimum(0)
    if graph.hyperedges is not None:
        adjacency = adjacency + _cliques(graph.hyperedges, graph.node_count)
    adjacency.eliminate_zeros()
    return adjacency


def adjacency_notes(graph: Graph) -> list[str]:
    """What `adjacency_of` made of this graph, where a reader could not guess."""
    weights = np.ones(1) if graph.weights is None else graph.weights
    notes = {
        "The directed graph was symmetrised: two nodes are joined if an edge runs either way.": (
            graph.directed
        ),
        "Edge weights count.": (weights != 1).any(),
        "A negative weight adds to the degree by its size.": (weights < 0).any(),
        "Each hyperedge shares its weight among all pairs of its nodes.": graph.hyperedges,
    }
    return [note for note, applies in notes.items() if applies]


def degrees_of(adjacency: sparse.csr_array) -> Floats:
    return abs(adjacency).sum(axis=1)


def laplacian_of(adjacency: sparse.csr_array, kind: Kind = "normalised") -> sparse.csr_array:
    """D − A, or that as D^-½ (D − A) D^-½ or as D⁻¹ (D − A)."""
    if kind == "normalised":
        entries = adjacency.tocoo()
        return normalised_laplacian(np.stack(entries.coords), entries.data, adjacency.shape[0])
    degrees = degrees_of(adjacency)
    laplacian = sparse.diags_array(degrees) - adjacency
    if kind == "random-walk":
        laplacian = sparse.diags_array(1 / np.where(degrees > 0, degrees, 1)) @ laplacian
    return sparse.csr_array(laplacian)


def normalised_laplacian(arcs: Ints, weights: Floats, node_count: int) -> sparse.csr_array:
    """I − D^-½ A D^-½ in double precision, from arcs that list each edge both ways.

    An isolated node's row is zero, so that every component has the eigenvalue 0. A negative
    weight counts towards the degree by its size, which keeps all eigenvalues within [0, 2].
    """
    source, target = arcs
    weights = weights.astype(np.float64)
    degrees = np.bincount(target, np.abs(weights), minlength=node_count)
    scale = np.where(degrees > 0, degrees, 1) ** -0.5
    entries = scale[source] * weights * scale[target]
    affinity = sparse.csr_array((entries, (target, source)), shape=(node_count, node_count))
    laplacian = sparse.csr_array(sparse.diags_array((degrees > 0).astype(np.float64)) - affinity)
    laplacian.eliminate_zeros()
    return laplacian


def _cliques(hyperedges: Hyperedges, node_count: int) -> sparse.csr_array:
    """H W D_e⁻¹ Hᵀ, which gives the Laplacian of Zhou, Huang and Schölkopf (2006)."""
    nodes, owners = hyperedges.incidence
    sizes = np.bincount(owners, minlength=len(hyperedges.ids))
    if np.square(sizes).sum() > _MOST_HYPEREDGE_PAIRS:
        raise UserError(
            f"The hyperedges join over {_MOST_HYPEREDGE_PAIRS:,} pairs of nodes, too many for a "
            "spectrum. Take a smaller part of the graph."
        )
    incidence = sparse.csr_array((np.ones(len(nodes)), (nodes, owners)), (node_count, len(sizes)))
    weights = 1.0 if hyperedges.weights is None else hyperedges.weights
    return incidence @ sparse.diags_array(weights / np.maximum(sizes, 1)) @ incidence.T
