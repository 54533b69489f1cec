import networkx as nx
import numpy as np
import pytest
from scipy import linalg

from engine.spectral import filters
from engine.spectral.approximation import approximate

LAPLACIAN = nx.normalized_laplacian_matrix(nx.karate_club_graph(), weight=None).tocsr()
DENSE = LAPLACIAN.toarray()
IMPULSE = np.eye(34)[16]


def footprints(design):
    return filters.apply_stages(design, LAPLACIAN, IMPULSE)


@pytest.mark.parametrize("time", [0.25, filters.LONGEST_TIME])
def test_heat_is_the_matrix_exponential(time):
    expected = linalg.expm(-time * DENSE) @ IMPULSE
    np.testing.assert_allclose(footprints(filters.heat_filter(time))[-1], expected, atol=1e-11)


def test_a_polynomial_is_built_a_power_at_a_time():
    coefficients = [0.5, -1, 0, 2]
    terms = [one * np.linalg.matrix_power(DENSE, k) @ IMPULSE for k, one in enumerate(coefficients)]
    found = footprints(filters.polynomial_filter(coefficients))
    np.testing.assert_allclose(found, np.cumsum(terms, axis=0), atol=1e-12)


@pytest.mark.parametrize("shape", ["low-pass", "band-pass", "high-pass"])
def test_a_chebyshev_filter_nears_its_aim_and_reaches_a_hop_a_degree(shape):
    design, (values, vectors) = filters.chebyshev_filter(shape, 0.7, 24), np.linalg.eigh(DENSE)
    found = footprints(design)
    np.testing.assert_allclose(found[-1], vectors @ (design.aim(values) * vectors[16]), atol=0.01)
    within_two = nx.ego_graph(nx.karate_club_graph(), 16, 2)
    assert set(np.flatnonzero(found[2])) == set(within_two)


def test_lanczos_errors_match_a_projection_on_the_krylov_space():
    affinity, found = np.eye(34) - DENSE, approximate(LAPLACIAN, 16, power=6, rank=10)
    walks = np.column_stack([np.linalg.matrix_power(affinity, k) @ IMPULSE for k in range(7)])
    projector = (basis := linalg.orth(walks[:, :4])) @ basis.T
    rank_four = projector @ affinity @ projector
    error = np.linalg.norm(affinity - rank_four) / np.linalg.norm(affinity)
    assert found.matrix_errors[3] == pytest.approx(error)
    np.testing.assert_allclose(
        found.diffused[3], np.linalg.matrix_power(rank_four, 6) @ IMPULSE, atol=1e-10
    )
    np.testing.assert_allclose(found.diffused[6], walks[:, 6], atol=1e-12)
