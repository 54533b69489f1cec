"""Each explainer on each model and on each task: finite scores, or a refusal with its reason."""

import numpy as np
import pytest

from engine.errors import UserError
from engine.explain.declaration import EXPLAINERS
from engine.models.declaration import ARCHITECTURES
from engine.training.settings import refusal
from engine.training.task import TASKS
from tests.explain.cases import CLASSICS, cheaply, graph_for, trained

PAIRS = [
    (model.name, task.name)
    for model in ARCHITECTURES
    for task in TASKS
    if refusal(graph_for(task.name), model, task) is None
]
# These reach a network only in ways that occlusion, saliency and GNNExplainer do too. The heads
# of the edge, link and cluster tasks are the same on any model, so there the classics cover them.
ALIKE = {
    *("shapley", "subgraphx", "counterfactual", "graphlime", "pgm-explainer"),
    *("input-x-gradient", "pgexplainer", "distance", "random"),
}


def check_every_method(predictor, left_out=()):
    model = predictor.architecture.name
    for explainer in (one for one in EXPLAINERS if one.name not in left_out):
        if reason := explainer.refusal(predictor):
            if explainer.family in ("gradient", "perturbation", "surrogate"):
                assert predictor.is_lookup, explainer.name
            with pytest.raises(UserError) as refused:
                cheaply(predictor, explainer)
            assert str(refused.value) == reason
            continue
        assert not predictor.is_lookup
        found, where = cheaply(predictor, explainer), f"{explainer.name} on {model}"
        assert np.isfinite(found.prediction), where
        for frame in found.frames:
            assert frame.edge_scores.shape == found.edge_rows.shape, where
            assert frame.node_scores.shape == found.node_rows.shape, where
            assert np.isfinite(np.r_[frame.edge_scores, frame.node_scores]).all(), where
            assert len(frame.feature_scores) == len(found.feature_names), where
        if explainer.family == "gradient":
            assert found.node_scores.any(), where
        if explainer.family == "decomposition":
            (check,) = found.checks
            assert check.total + check.absorbed == pytest.approx(check.change, abs=1e-4), where


@pytest.mark.parametrize(("model", "task"), PAIRS)
def test_explains_or_refuses(model, task):
    predictor = trained(model, task, epochs=1)
    is_covered = task not in ("node", "graph") and "node" in predictor.architecture.tasks
    check_every_method(predictor, ALIKE if is_covered and model not in CLASSICS else ())
    if model in CLASSICS:
        refused = {one.name for one in EXPLAINERS if one.refusal(predictor)}
        assert refused == (set() if model == "gat" else {"attention"})


@pytest.mark.parametrize(
    ("model", "task", "options"),
    [
        ("gcn", "edge", {"line_graph": True}),
        ("gat", "node", {"master_node": True}),
        ("sage", "graph", {"aggregation": "max"}),
        ("transformer", "graph", {"scope": "all"}),
        ("gin", "link", {"derived_features": "degree"}),
    ],
)
def test_explains_or_refuses_under_other_options(model, task, options):
    check_every_method(trained(model, task, **options))


@pytest.mark.parametrize("task", ["node", "graph"])
def test_order_does_not_matter_and_the_model_is_untouched(task):
    predictor, explainers = trained("gat", task), list(EXPLAINERS)
    before = predictor.predict_all()

    def answers(order, seed):
        found = {one.name: cheaply(predictor, one, seed=seed) for one in order}
        return {
            name: [one.prediction, *one.edge_scores, *one.node_scores, *one.feature_scores]
            for name, one in found.items()
        }

    first, reseeded = answers(explainers, 0), answers(explainers, 1)
    assert answers(explainers[::-1], 0) == first
    assert all(first[one.name] == reseeded[one.name] for one in explainers if not one.seeded)
    assert first["gnnexplainer"] != reseeded["gnnexplainer"]
    np.testing.assert_array_equal(predictor.predict_all(), before)
