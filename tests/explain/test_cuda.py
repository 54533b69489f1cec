"""Explaining on a CUDA device, held against the CPU."""

import numpy as np
import pytest
import torch

from engine.explain.checks.verdict import assess
from engine.explain.declaration import EXPLAINERS
from engine.training.predictor import Predictor
from tests.explain.cases import ask, cheaply, trained

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device"),
]
each_task = pytest.mark.parametrize("task", ["node", "edge", "link", "graph"])


def on_both(task):
    run = trained("gat", task).run
    return [Predictor(run, device=device) for device in ("cpu", "cuda")]


@each_task
@pytest.mark.parametrize("explainer", list(EXPLAINERS), ids=lambda one: one.name)
def test_scores_agree(explainer, task):
    cpu, cuda = (cheaply(predictor, explainer) for predictor in on_both(task))
    for part in ("edge_scores", "node_scores", "feature_scores"):
        np.testing.assert_allclose(getattr(cuda, part), getattr(cpu, part), atol=2e-3)


@each_task
def test_replayed_steps_and_batched_seeds_agree(task):
    cpu, cuda = (assess(one, ask(one, "gnnexplainer", steps=30)) for one in on_both(task))
    assert cuda.verdict == cpu.verdict
    if cpu.seeds is not None:
        np.testing.assert_allclose(cuda.seeds.spread, cpu.seeds.spread, atol=2e-3)
