"""A Laplacian's lowest eigenpairs, solved for each connected component by itself.

Asked for a whole disconnected graph, ARPACK silently misses copies of the eigenvalue 0.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse import linalg as sparse_linalg

from engine.graphs.arrays import Floats, Ints

TIE = 1e-7
"""Eigenvalues that are closer than this count as one repeated value."""

_BATCHED_UP_TO_NODES = 128
_DENSE_UP_TO_NODES = 1000
_FACTORISED_UP_TO_STEPS = 2e9
_SHIFT = 1e-6
_BOOST_DEGREE = 8
_PRODUCTS_A_PAIR = 6
"""Roughly what ARPACK needs."""
_PRODUCTS_BETWEEN_REPORTS = 20


@dataclass(frozen=True)
class Solving:
    """Where large components are solved, and who is told the share of the work that is done."""

    device: str = "cpu"
    report: Callable[[float], None] = lambda _share: None

    def part(self, start: float, end: float) -> "Solving":
        return replace(self, report=lambda share: self.report(start + (end - start) * share))


QUIETLY = Solving()


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Of several components of one size. The first axis runs over those components."""

    nodes: Ints
    """Shape (components, size)."""
    values: Floats
    """Shape (components, pairs), ascending."""
    vectors: Floats
    """Shape (components, size, pairs), of unit length."""


def lowest_eigenpairs(
    laplacian: sparse.csr_array, count: int, solving: Solving = QUIETLY
) -> Iterator[Eigenpairs]:
    """The `count` lowest pairs of each component, repeats included; all of a smaller one's.

    The eigenvalues must lie from 0 to 2.
    """
    _, component = csgraph.connected_components(laplacian, directed=False)
    size_of_own = np.bincount(component)[component]
    order = np.lexsort((component, size_of_own))
    grouped = laplacian[order][:, order]
    sizes, starts, totals = np.unique(size_of_own[order], return_index=True, return_counts=True)
    for size, start, total in zip(sizes, starts, totals, strict=True):
        span = slice(start, start + total)
        part = solving.part(span.start / len(order), span.stop / len(order))
        values, vectors = _solve_blocks(grouped[span, span], size, min(count, size), part)
        yield Eigenpairs(order[span].reshape(-1, size), values, _with_stable_signs(vectors))


def _solve_blocks(
    blocks: sparse.csr_array, size: int, count: int, solving: Solving
) -> tuple[Floats, Floats]:
    if size <= _BATCHED_UP_TO_NODES:
        entries = blocks.tocoo()
        dense = np.zeros((blocks.shape[0], size))
        dense[entries.row, entries.col % size] = entries.data
        values, vectors = np.linalg.eigh(dense.reshape(-1, size, size))
        return values[:, :count], vectors[:, :, :count]
    total, solved = blocks.shape[0], []
    for start in range(0, total, size):
        span, part = slice(start, start + size), solving.part(start / total, (start + size) / total)
        solved.append(_solve_component(_ByContent(blocks[span, span], part), count, solving.device))
        part.report(1)
    return np.stack([pair[0] for pair in solved]), np.stack([pair[1] for pair in solved])


class _ByContent:
    """A matrix as a cache key, whoever waits for it."""

    def __init__(self, matrix: sparse.csr_array, solving: Solving) -> None:
        self.matrix, self.solving = matrix.sorted_indices(), solving
        parts = (self.matrix.indptr, self.matrix.indices, self.matrix.data)
        self._content = b"".join(part.tobytes() for part in parts)

    def __hash__(self) -> int:
        return hash(self._content)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByContent) and self._content == other._content


# An explainer asks for the same graph at each of its hundreds of steps.
@lru_cache(maxsize=4)
def _solve_component(component: _ByContent, count: int, device: str) -> tuple[Floats, Floats]:
    laplacian, solving = component.matrix, component.solving
    if laplacian.shape[0] <= max(_DENSE_UP_TO_NODES, 4 * count):
        return linalg.eigh(laplacian.toarray(), subset_by_index=(0, count - 1))
    if device != "cpu":
        # Only this branch needs torch, which takes seconds to import.
        from engine.spectral.subspace import lowest_by_blocks

        if found := lowest_by_blocks(laplacian, count, device, solving.report):
            return found
    operator = _reporting(_reversed_spectrum(laplacian, count), count, solving)
    vectors = _top_eigenvectors(operator, count)
    values = np.einsum("nk,nk->k", vectors, laplacian @ vectors)
    order = np.argsort(values, kind="stable")
    return values[order], vectors[:, order]


def _reporting(
    operator: sparse_linalg.LinearOperator, count: int, solving: Solving
) -> sparse_linalg.LinearOperator:
    """ARPACK does not say how far it is, so the share nears 1 as its products mount up."""
    products = itertools.count()

    def multiply(vector: Floats) -> Floats:
        if (done := next(products)) % _PRODUCTS_BETWEEN_REPORTS == 0:
            solving.report(1 - 0.5 ** (done / (_PRODUCTS_A_PAIR * count)))
        return operator @ vector

    return sparse_linalg.LinearOperator(operator.shape, multiply, dtype=np.float64)


def _reversed_spectrum(laplacian: sparse.csr_array, count: int) -> sparse_linalg.LinearOperator:
    """An operator with the same eigenvectors, whose largest values are the wanted ones.

    Long thin graphs have crowded eigenvalues, which an inverse pulls apart, and they are cheap to
    factorise. On well-knit graphs it is the other way round.
    """
    size = laplacian.shape[0]
    identity = sparse.eye_array(size)
    place = np.argsort(csgraph.reverse_cuthill_mckee(laplacian, symmetric_mode=True))
    rows, columns = laplacian.tocoo().coords
    bandwidth = float(np.abs(place[rows] - place[columns]).max())
    cycles = (laplacian.nnz - size) / 2 - size + 1
    if min(size * bandwidth**2, cycles**3) > _FACTORISED_UP_TO_STEPS:
        return _chebyshev_boost(laplacian, count)
    shifted = (laplacian + _SHIFT * identity).tocsc()
    factors = sparse_linalg.splu(
        shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    return sparse_linalg.LinearOperator((size, size), factors.solve, dtype=np.float64)


def _chebyshev_boost(laplacian: sparse.csr_array, count: int) -> sparse_linalg.LinearOperator:
    """A polynomial that is steep on the wanted eigenvalues, and within ±1 on most others.

    ARPACK's own work for each product outweighs a sparse product, so it pays to give it fewer.
    """
    size = laplacian.shape[0]
    identity, start = sparse.eye_array(size), np.random.default_rng(0).normal(size=size)
    # However rough, the k-th Ritz value is never below the k-th eigenvalue.
    rough = 2 - sparse_linalg.eigsh(2 * identity - laplacian, count, v0=start, tol=0.1)[0].min()
    edge = rough + 0.01 * (2 - rough)
    doubled = sparse.csr_array(2 * ((2 + edge) * identity - 2 * laplacian) / (2 - edge))

    def boost(vector: Floats) -> Floats:
        previous, current = vector, doubled @ vector / 2
        for _ in range(_BOOST_DEGREE - 1):
            previous, current = current, doubled @ current - previous
        return current

    return sparse_linalg.LinearOperator((size, size), boost, dtype=np.float64)


def _top_eigenvectors(operator: sparse_linalg.LinearOperator, count: int) -> Floats:
    """One Krylov space can miss copies of a repeated value, so look beside what it found."""
    rng = np.random.default_rng(0)
    size = operator.shape[0]
    values, vectors = sparse_linalg.eigsh(
        operator, count, which="LA", v0=rng.normal(size=size), tol=1e-10
    )
    while True:
        found = sparse_linalg.aslinearoperator(vectors)
        beside = sparse_linalg.aslinearoperator(sparse.eye_array(size)) - found @ found.T
        value, vector = sparse_linalg.eigsh(
            beside @ operator @ beside, 1, which="LA", v0=rng.normal(size=size), tol=1e-10
        )
        weakest = values.argmin()
        if value[0] <= values[weakest] * (1 + 1e-8):
            return vectors
        values[weakest], vectors[:, weakest] = value[0], vector[:, 0]


def _with_stable_signs(vectors: Floats) -> Floats:
    """The cubes sum to a positive number, whatever the node order.

    Where they cancel, as on a mirror-symmetric graph, the first entry that is not 0 is positive.
    """
    skew = (vectors * vectors * vectors).sum(axis=1, keepdims=True)
    first = np.take_along_axis(vectors, (np.abs(vectors) > TIE).argmax(axis=1, keepdims=True), 1)
    return vectors * np.sign(np.where(np.abs(skew) > TIE, skew, first))
