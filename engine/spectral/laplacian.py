"""The normalised Laplacian of an undirected graph."""

import numpy as np
from scipy import sparse

from engine.graphs.arrays import Floats, Ints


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
