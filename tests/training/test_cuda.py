"""Training on a CUDA device, held against the CPU."""

import numpy as np
import pytest
import torch

from engine.errors import UserError
from engine.models.declaration import ARCHITECTURES
from engine.training import loop
from engine.training.predictor import Predictor
from engine.training.sampling import SAMPLERS
from engine.training.settings import choose_settings, refusal
from engine.training.task import TASKS
from engine.training.train import train
from tests.samples import random_collection
from tests.training.graphs import blocks, with_every_part

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device"),
]

SINGLE, COLLECTION = with_every_part(blocks()), with_every_part(random_collection())
CASES = [
    (model.name, task.name, {})
    for model in ARCHITECTURES
    for task in TASKS
    if refusal(COLLECTION if task.item == "graph" else SINGLE, model, task) is None
]
CASES += [("gcn", "node", {"sampler": sampler.name, "batch_nodes": 16}) for sampler in SAMPLERS]
CASES += [
    ("gcn", "node", {"inductive": True, "drop_edge": 0.2}),
    ("gcn", "edge", {"line_graph": True}),
    ("vgae", "link", {"sampler": "fan-out", "batch_nodes": 16}),
    ("deepwalk", "node", {"walk_loss": "contrastive"}),
]


@pytest.mark.parametrize(("model", "task", "options"), CASES)
def test_weights_trained_on_cuda_predict_the_same_on_the_cpu(model, task, options):
    graph = COLLECTION if task == "graph" else SINGLE
    run = train(graph, choose_settings(graph, model, task, 0, {"epochs": 3} | options), "cuda")
    assert run.device == "cuda"
    for device in ("cpu", "cuda"):
        predictions = Predictor(run, device=device).predict_all()
        np.testing.assert_allclose(predictions, run.predictions, atol=2e-3)


@pytest.mark.parametrize("task", ["node", "edge", "cluster"])
def test_training_with_no_random_draws_takes_the_same_path_on_both(task):
    settings = choose_settings(SINGLE, "gcn", task, 0, {"epochs": 10, "dropout": 0})
    cpu, cuda = (train(SINGLE, settings, device).history for device in ("cpu", "cuda"))
    assert [one.train_loss for one in cuda] == pytest.approx(
        [one.train_loss for one in cpu], rel=1e-2
    )


@pytest.mark.parametrize(("model", "task"), [("gcn", "node"), ("gat", "node"), ("gin", "graph")])
def test_cuda_itself_reports_no_wait_in_an_epoch_after_the_first(model, task, monkeypatch):
    run_epoch, modes = loop._run_epoch, iter(["default", "error"])

    def strict(*arguments):
        torch.cuda.set_sync_debug_mode(next(modes))
        try:
            return run_epoch(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(loop, "_run_epoch", strict)
    graph = random_collection() if task == "graph" else SINGLE
    train(graph, choose_settings(graph, model, task, 0, {"epochs": 2}), "cuda")
    assert next(modes, None) is None


def test_a_full_card_gives_a_message_and_the_next_job_runs():
    settings = choose_settings(SINGLE, "gcn", "node", 0, {"epochs": 2})
    with pytest.raises(UserError, match="GPU ran out of memory"):
        train(SINGLE, settings, "cuda", lambda _: torch.empty(2**42, device="cuda"))
    assert train(SINGLE, settings, "cuda").test
