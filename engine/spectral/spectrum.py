"""The low end of a whole graph's spectrum, and the Fourier transform that it gives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.spectral.eigenpairs import QUIETLY, TIE, Solving, lowest_eigenpairs
from engine.spectral.laplacian import Kind, degrees_of, laplacian_of

_MOST_ENTRIES = 40_000_000
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Spectrum:
    values: Floats
    """Ascending, repeats included. Among equals, a larger component's come first."""
    vectors: sparse.csc_array
    """Shape (nodes, values), of unit length. Each lives on one component."""
    mass: Floats
    """The node weights under which the vectors are orthogonal: 1, or for a random walk, degrees."""
    components: int

    @property
    def is_complete(self) -> bool:
        return len(self.values) == len(self.mass)

    def columns(self, start: int, stop: int) -> Floats:
        """These vectors side by side, with zeros for any past the last."""
        found = self.vectors[:, start:stop].toarray()
        return np.pad(found, ((0, 0), (0, stop - start - found.shape[1])))

    def repeats(self, index: int) -> int:
        return int((np.abs(self.values - self.values[index]) < TIE).sum())

    def transform(self, signal: Floats) -> Floats:
        """How much of each vector the signal holds."""
        return self.vectors.T @ (self.mass * signal) / self._squared_lengths()

    def rebuild(self, coefficients: Floats, count: int) -> Floats:
        """The signal from its `count` lowest frequencies."""
        return self.vectors[:, :count] @ coefficients[:count]

    def energy_shares(self, signal: Floats) -> Floats:
        """Each frequency's share of the signal's energy. Over a whole spectrum they sum to 1."""
        total = self.mass @ signal**2
        return self.transform(signal) ** 2 * self._squared_lengths() / (total or 1)

    def _squared_lengths(self) -> Floats:
        return self.vectors.power(2).T @ self.mass


def lowest_spectrum(
    adjacency: sparse.csr_array, count: int, kind: Kind = "normalised", solving: Solving = QUIETLY
) -> Spectrum:
    """The `count` lowest eigenpairs, or all if there are fewer."""
    size, degrees = adjacency.shape[0], degrees_of(adjacency)
    if size == 0:
        raise UserError("The graph has no nodes. Draw some, or load a file.")
    # The solver wants eigenvalues up to 2. A random walk's are the normalised Laplacian's.
    scale = (degrees.max() or 1.0) if kind == "plain" else 1.0
    laplacian = laplacian_of(adjacency, "plain" if kind == "plain" else "normalised") / scale
    components, component = csgraph.connected_components(adjacency, directed=False)
    # Every other component's 0 takes a place, unless a negative weight has lifted it.
    taken = components - 1 if (adjacency.data > 0).all() else 0
    each = max(min(count, size) - taken, 1)
    _require_room(np.bincount(component), each)
    values, vectors = _merged(laplacian, each, count, solving)
    mass = np.where(degrees > 0, degrees, 1) if kind == "random-walk" else np.ones(size)
    if kind == "random-walk":
        vectors = sparse.diags_array(mass**-0.5) @ vectors
        vectors = vectors @ sparse.diags_array(vectors.power(2).sum(axis=0) ** -0.5)
    return Spectrum(values * scale, sparse.csc_array(vectors), mass, components)


def _require_room(sizes: Ints, each: int) -> None:
    if (sizes * np.minimum(sizes, each)).sum() > _MOST_ENTRIES:
        raise UserError(
            f"That is too many eigenvalues for {sizes.sum():,} nodes. "
            f"Ask for at most {_MOST_ENTRIES // sizes.sum():,}."
        )


def _merged(
    laplacian: sparse.csr_array, each: int, count: int, solving: Solving
) -> tuple[Floats, sparse.csc_array]:
    """The lowest `count` among every component's lowest `each`."""
    values, blocks = [], []
    for pairs in reversed(list(lowest_eigenpairs(laplacian, each, solving))):
        _, size, found = pairs.vectors.shape
        rows = np.repeat(pairs.nodes, found, axis=0).ravel()
        entries = (pairs.vectors.mT.ravel(), rows, np.arange(0, len(rows) + 1, size))
        blocks.append(sparse.csc_array(entries, shape=(laplacian.shape[0], pairs.values.size)))
        values.append(np.where(pairs.values < _ROUNDING, 0, pairs.values).ravel())
    joined = np.concatenate(values)
    order = np.argsort(joined.round(12), kind="stable")[:count]
    return np.sort(joined[order]), sparse.hstack(blocks, format="csc")[:, order]
