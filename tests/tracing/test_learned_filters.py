import numpy as np
import pytest
from scipy import interpolate

from engine.graphs.record import Graph
from engine.spectral.laplacian import laplacian_of
from engine.tracing.filters import is_filter, learned_filter
from engine.training.predictor import Predictor
from tests.samples import labelled_table, quick_run

# Connected and with no symmetry, so that the Lanczos iteration and the eigenbasis are both exact.
GRAPH = Graph.build(
    "lopsided",
    "abcdefghi",
    [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (2, 7), (7, 3), (7, 8), (8, 5), (8, 3)],
    node_table=labelled_table(np.random.default_rng(0), np.arange(9) % 3),
)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("gcn", {}),
        ("cheb", {"degree": 3}),
        ("spectral", {}),
        ("lanczos", {}),
        ("cgnn", {"equation": "paper"}),
        ("cgnn-mixing", {"equation": "code"}),
    ],
)
def test_the_curve_over_a_dense_spectrum_gives_the_layers_own_response(model, options):
    run = quick_run(GRAPH, model, **options)
    found = learned_filter(Predictor(run), 0, 2)
    values, vectors = np.linalg.eigh(laplacian_of(found.adjacency).toarray())
    gains = interpolate.CubicSpline(found.frequencies, found.gains[0])(values)
    assert is_filter(run.settings)
    np.testing.assert_allclose(found.footprint, vectors @ (gains * vectors[2]), atol=1e-4)


def test_a_layer_that_is_not_linear_is_no_filter():
    assert not is_filter(quick_run(GRAPH, "gcn", aggregation="max").settings)
    assert not is_filter(quick_run(GRAPH, "gat").settings)
