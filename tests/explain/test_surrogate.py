"""The surrogates' statistics against scikit-learn and SciPy, and what they find."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from engine.explain.surrogate.graphlime import hsic_lasso
from engine.explain.surrogate.pgm_explainer import dependence
from tests.explain.cases import ask, reweighted, trained


def test_hsic_lasso_solves_the_lasso_and_finds_a_nonlinear_cause():
    inputs = np.random.default_rng(0).normal(size=(40, 6))
    outputs = inputs[:, [1]] ** 2 + inputs[:, [4]]

    def kernel(column):
        centred = KernelCenterer().fit_transform(rbf_kernel(column / column.std(), gamma=0.5))
        return centred.ravel() / np.linalg.norm(centred)

    design = np.column_stack([kernel(column[:, None]) for column in inputs.T])
    lasso = Lasso(0.1 / 1600, positive=True, fit_intercept=False, tol=1e-10).fit(
        design, kernel(outputs)
    )
    weights, fit = hsic_lasso(inputs, outputs, 0.1)
    np.testing.assert_allclose(weights, lasso.coef_, atol=1e-4)
    assert fit.quality == pytest.approx(lasso.score(design, kernel(outputs)), abs=1e-4)
    assert set(np.argsort(weights)[-2:]) == {1, 4}


@pytest.mark.parametrize("task", ["node", "graph"])
def test_graphlime_finds_the_only_feature_that_the_model_reads(task):
    def only_third(name, values):
        return values * (np.arange(5) == 2) if values.shape[-1:] == (5,) else values

    predictor = reweighted(trained("sage", task, depth=3, width=8), only_third)
    found = ask(predictor, "graphlime")
    assert found.feature_names[found.feature_scores.argmax()] == "x2"
    assert found.fit.quality > 0.2


def test_dependence_is_the_chi_squared_test():
    rng = np.random.default_rng(0)
    kept = rng.random((200, 5)) < 0.5
    is_high = rng.random(200) < 0.4 + 0.4 * kept[:, 0] - 0.3 * kept[:, 1]
    strengths, dependent = dependence(kept, is_high)
    for node, column in enumerate(kept.T):
        test = stats.chi2_contingency(stats.contingency.crosstab(column, is_high).count, False)
        assert 200 * strengths[node] ** 2 == pytest.approx(test.statistic)
        assert dependent[node] == (test.pvalue < 0.05)
    assert strengths[0] > 0 > strengths[1]


def test_the_bayesian_network_forms_as_samples_arrive():
    found = ask(trained("gcn"), "pgm-explainer", budget=400)
    counts = [frame.fit.samples for frame in found.frames]
    assert counts == sorted(counts)
    assert counts[-1] == 400
    assert found.fit.quality > found.fit.chance + 0.15
