import numpy as np

from engine.training import snapshots
from engine.training.predictor import Predictor
from engine.workspace import archive
from tests.samples import quick_run, random_graph

GRAPH = random_graph()


def test_a_saved_snapshot_is_the_model_that_stopping_there_would_give():
    run = archive.load(archive.to_bytes(quick_run(GRAPH, "gcn", epochs=60)))
    epochs = [one.epoch for one in run.snapshots]
    stopped = quick_run(GRAPH, "gcn", epochs=epochs[2])
    assert epochs == sorted(set(epochs))
    assert (epochs[0], stopped.best_epoch) == (0, epochs[2])
    assert epochs[-1] < run.best_epoch
    earlier = Predictor(run).at_snapshot(2)
    np.testing.assert_allclose(earlier.predict_all(), stopped.predictions, atol=1e-6)


def test_snapshots_stay_within_their_bytes(monkeypatch):
    size = sum(one.nbytes for one in quick_run(GRAPH, "gcn").weights.values())
    for room in (0, 1, 3):
        monkeypatch.setattr(snapshots, "_MOST_BYTES", room * size + size // 2)
        assert len(quick_run(GRAPH, "gcn", epochs=30).snapshots) == room
