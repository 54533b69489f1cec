"""Every model on every task: it learns, or is refused with its reason."""

from typing import get_args

import numpy as np
import pytest

from engine.errors import UserError
from engine.models.declaration import ARCHITECTURES
from engine.training.options import SamplerChoice, TrainingOptions
from engine.training.predictor import Predictor
from engine.training.sampling import SAMPLERS
from engine.training.settings import choose_settings, refusal
from engine.training.target import Target
from engine.training.task import TASKS
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, with_every_part

SINGLE, COLLECTION = with_every_part(blocks()), with_every_part(random_collection())
# Chance gives an accuracy of a third (a half for graphs), an AUC of a half and an NMI near 0.
FLOORS = {"node": 0.7, "edge": 0.7, "graph": 0.8, "link": 0.7, "cluster": 0.3}


def first_target(task, graph):
    if task.item == "edge":
        return Target(link=tuple(graph.node_ids[end] for end in graph.edges[:, 0]))
    return Target(graph="g0") if task.item == "graph" else Target(node="n0")


@pytest.mark.parametrize("task", list(TASKS), ids=lambda task: task.name)
@pytest.mark.parametrize("model", list(ARCHITECTURES), ids=lambda model: model.name)
def test_learns_or_is_refused(model, task):
    graph = COLLECTION if task.item == "graph" else SINGLE
    if reason := refusal(graph, model, task):
        with pytest.raises(UserError) as refused:
            choose_settings(graph, model.name, task.name)
        assert str(refused.value) == reason
        return
    # Most learn in a few large steps, and only the others get the longer run.
    lengths = [3] if "cluster" in model.tasks and "link" not in model.tasks else [8, 25]
    if (model.name, task.name) == ("graphnet", "link"):
        # Its global state makes all embeddings alike at first.
        lengths = [100]
    for epochs in lengths:
        rate = 0.03 if epochs == 8 else 0.01
        options = {"epochs": epochs, "learning_rate": rate, "validation_share": 0}
        run = quick_run(graph, model.name, task.name, **options)
        if next(iter(run.train.values())) > FLOORS[task.name]:
            break
    assert next(iter(run.train.values())) > FLOORS[task.name]
    predictor = Predictor(run)
    np.testing.assert_allclose(predictor.predict_all(), run.predictions, atol=1e-5)
    alone = predictor.predict(first_target(task, graph))
    np.testing.assert_allclose(alone, run.predictions[0], atol=1e-5)


def test_no_model_option_has_the_name_of_a_training_option():
    for model in ARCHITECTURES:
        assert not model.options.specs().keys() & TrainingOptions.specs().keys(), model.name


def test_every_sampler_can_be_chosen():
    assert set(get_args(SamplerChoice)) == {"auto", "none"} | {one.name for one in SAMPLERS}
