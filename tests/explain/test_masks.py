"""The mask-learning loops against their plain forms, and their waits for a GPU."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from engine.explain.explain import explain, explain_with_seeds
from engine.explain.perturbation import gnnexplainer
from engine.explain.perturbation.masks import NEARLY_WHOLE, blur_weight
from engine.explain.probe import Probe
from engine.explain.result import Question
from engine.explain.survey.leaderboard import attempts, leaderboard_targets, standings
from engine.graphs.datasets import load_dataset
from engine.training.predictor import Predictor
from tests.explain.cases import CLASSICS, ask, on_numbers, target_of, trained
from tests.samples import quick_run
from tests.training.waits import noting_waits

STEPS = 20
OPTIONS = (("steps", STEPS), ("sharpness", 1.0))


def question_for(predictor, seed=0):
    return Question(target_of(predictor), "gnnexplainer", seed, options=OPTIONS)


def plain_search(probe):
    """The paper's loss as it is written, with autograd and torch's own Adam."""
    sizes = [len(probe.whole_entries), len(probe.whole_edges)]
    logits = torch.tensor(probe.rng().normal(NEARLY_WHOLE, 0.1, sum(sizes))).float()
    optimiser = torch.optim.Adam([logits.requires_grad_()], 0.1)
    for step in range(STEPS):
        entries, edges = logits.sigmoid().split(sizes)
        entropy = -(edges * edges.log() + (1 - edges) * (1 - edges).log()).mean()
        loss = functional.softplus(-probe.quantity(entries, edges)) + entries.mean()
        optimiser.zero_grad()
        (loss + 0.005 * edges.sum() + blur_weight(step / STEPS) * entropy).backward()
        optimiser.step()
    return logits.detach().sigmoid().split(sizes)


@pytest.mark.parametrize(
    ("model", "task"),
    [
        *((model, "node") for model in (*CLASSICS, "gatv2", "cheb")),
        ("gin", "graph"),
        ("gat", "edge"),
        ("gcn", "link"),
    ],
)
def test_replayed_steps_minimise_the_written_loss(model, task):
    predictor = trained(model, task)
    probe = Probe(predictor, question_for(predictor))
    assert probe.copier.can_replay == (model != "cheb")
    entries, edges = plain_search(probe)
    found = explain(predictor, probe.question)
    np.testing.assert_allclose(found.edge_scores, edges, atol=1e-4)
    np.testing.assert_allclose(found.node_scores, probe.by_node(entries), atol=1e-3)
    assert found.frames[0].edge_scores.min() > 0.9


@pytest.mark.parametrize(("model", "task"), [("gat", "node"), ("gin", "graph"), ("cheb", "link")])
def test_seeds_taken_together_get_what_each_gets_alone(model, task):
    predictor = trained(model, task)
    together = explain_with_seeds(predictor, question_for(predictor), (3, 4), lambda share: None)
    for seed, found in zip((3, 4), together, strict=True):
        alone = explain(predictor, question_for(predictor, seed))
        np.testing.assert_allclose(found.edge_scores, alone.edge_scores, atol=1e-4)
        np.testing.assert_allclose(found.feature_scores, alone.feature_scores, atol=1e-3)
    assert not np.allclose(*(found.edge_scores for found in together), atol=1e-4)


@pytest.mark.parametrize(("model", "task"), [("gcn", "node"), ("gat", "node"), ("gin", "graph")])
@pytest.mark.parametrize(("method", "steps"), [("gnnexplainer", 25), ("integrated-gradients", 50)])
def test_more_steps_add_no_wait_for_a_gpu(model, task, method, steps):
    predictor, waits = trained(model, task), []
    ask(predictor, method, steps=2)
    for count in (steps, 2 * steps):
        with noting_waits() as noted:
            ask(predictor, method, steps=count)
        waits.append(len(noted))
    assert waits[0] == waits[1]


def test_gnnexplainer_ranks_a_planted_motif_first_under_a_model_that_sums():
    predictor = Predictor(quick_run(load_dataset("tree-cycles"), "gin", epochs=120))
    (found,) = standings(attempts(predictor, "gnnexplainer", leaderboard_targets(predictor, 8)))
    assert found.auc > 0.65


def test_replay_changes_nothing_for_numbers_rivals_masters_and_a_model_with_no_edges(monkeypatch):
    cases = [
        (on_numbers("sage"), {}),
        (trained("gcn"), {"class_name": "a", "versus": "b"}),
        (trained("gat", master_node=True), {}),
        (trained("gin", "graph", readout="max"), {}),
        (trained("mlp"), {}),
    ]

    def scores():
        found = (ask(one, "gnnexplainer", steps=STEPS, **asked) for one, asked in cases)
        return np.concatenate([np.r_[one.edge_scores, one.node_scores] for one in found])

    replayed = scores()
    monkeypatch.setattr(gnnexplainer, "_REPLAYED_FROM_STEPS", STEPS + 1)
    np.testing.assert_allclose(replayed, scores(), atol=1e-6)
