"""The continuous networks against the closed forms of their equations."""

import numpy as np
import pytest
from scipy import linalg

from engine.models.declaration import ARCHITECTURES
from tests.models.one_layer import GRAPHS, normalised, one_layer
from tests.samples import dense_adjacency

TIME, RATE, LOOP = 2.0, 0.8, 0.5
each_equation = pytest.mark.parametrize("equation", ["paper", "code"])


def solved(graph, model, equation, **options):
    """The equation's matrix B, its source E, the weights, and the solver's H(T)."""
    options = {"time": TIME, "time_step": 0.025, "rate": RATE, "loop_weight": LOOP} | options
    features, weights, outputs = one_layer(graph, model, equation=equation, **options)
    rate = 1 / (1 + np.exp(-weights["rate_shift"]) * (1 - RATE) / RATE)
    adjacency, identity = dense_adjacency(graph), np.eye(graph.node_count)
    if equation == "paper":
        drift = rate / 2 * (identity + normalised(adjacency)) - identity
    else:
        drift = rate / 2 * (normalised(adjacency + LOOP * identity) - identity)
    return drift, features @ weights["encoder.weight"].T + weights["encoder.bias"], weights, outputs


def test_independent_channels_follow_the_papers_closed_form():
    drift, source, _, outputs = solved(GRAPHS["directed-weighted"], "cgnn", "paper")
    flow = linalg.expm(drift * TIME)
    expected = np.linalg.solve(drift, flow @ source - source) + flow @ source
    np.testing.assert_allclose(outputs, expected, atol=5e-4)


def test_the_papers_equation_settles_at_its_limit():
    drift, source, _, outputs = solved(GRAPHS["plain"], "cgnn", "paper", time=70, time_step=1)
    np.testing.assert_allclose(outputs, np.linalg.solve(-drift, source), atol=5e-4)


@each_equation
@pytest.mark.parametrize("model", ["cgnn", "cgnn-mixing"])
def test_states_follow_the_closed_form_in_the_eigenbases(model, equation):
    drift, source, weights, outputs = solved(GRAPHS["plain"], model, equation, learning_rate=0.1)
    over_nodes, left = np.linalg.eigh(drift)
    over_channels, right = np.zeros(3), np.eye(3)
    if model == "cgnn-mixing":
        over_channels = weights["mixing.eigenvalues"].clip(0, 1) - 1
        right = linalg.expm(weights["mixing.rotation"] - weights["mixing.rotation"].T)
        assert over_channels.any()
    speeds = over_nodes[:, None] + over_channels + 1e-12
    gains = np.exp(speeds * TIME) + np.expm1(speeds * TIME) / speeds
    expected = left @ (left.T @ source @ right * gains) @ right.T
    np.testing.assert_allclose(outputs, expected, atol=5e-4)


def test_the_rate_stays_as_given_unless_it_is_learned():
    for learn_rate in (False, True):
        weights = one_layer(GRAPHS["plain"], "cgnn", learn_rate=learn_rate)[1]
        assert (weights["rate_shift"] != 0) == learn_rate


def test_the_page_can_tell_which_equation_runs():
    model = ARCHITECTURES["cgnn-mixing"]
    paper, code = (model.options(equation=equation) for equation in ("paper", "code"))
    assert model.rule_for(paper) != model.rule_for(code)
    assert "authors' code" in model.describe(code)
    assert "authors' code" not in model.describe(paper)
