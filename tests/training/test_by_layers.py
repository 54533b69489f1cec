import numpy as np
import pytest

from engine.training import feeder, task
from engine.training.predictor import Predictor
from tests.samples import quick_run, random_graph


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("gcn", {"depth": 3, "residual": True, "head": "all", "normalisation": "batch"}),
        ("gat", {}),
        ("sage", {"aggregation": "max"}),
        ("cheb", {"degree": 2}),
        ("hgnn", {}),
        ("mlp", {}),
    ],
)
def test_a_layer_at_a_time_gives_the_whole_graphs_predictions(monkeypatch, model, options):
    run = quick_run(random_graph(4, nodes=200, edges=220, weighted=True), model, **options)
    by_layers, calls = task.outputs_by_layers, []
    monkeypatch.setattr(feeder, "PIECE_ARCS", 150)
    monkeypatch.setattr(task, "outputs_by_layers", lambda *all: calls.append(1) or by_layers(*all))
    np.testing.assert_allclose(Predictor(run).predict_all(), run.predictions, atol=1e-5)
    assert calls
