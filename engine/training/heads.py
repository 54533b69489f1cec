"""Linear maps that are fitted to finished embeddings: a linear probe, and k-means."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.graphs.arrays import Floats
from engine.graphs.record import Part
from engine.training import metrics
from engine.training.inputs import to_tensor
from engine.training.labels import Truth
from engine.training.splits import rows_in, watched

_MOST_FITTED_ROWS = 20_000
PROBE_PENALTY = 0.25
_LEAST_SPREAD = 0.05
"""Points are of length 1. Where they all but coincide, their differences are rounding error."""


@dataclass(frozen=True, eq=False)
class LinearMap:
    weight: Floats
    """Shape (outputs, width)."""
    bias: Floats

    def __call__(self, points: Floats) -> Floats:
        return points @ self.weight.T + self.bias


def fit_probe(points: Floats, truth: Truth) -> LinearMap:
    """Logistic or ridge regression on the training rows."""
    rows, cpu = watched(rows_in(truth.split, Part.TRAIN), _MOST_FITTED_ROWS), torch.device("cpu")
    centre = points[rows].mean(axis=0)
    spread = max(float(np.linalg.norm(points[rows].std(axis=0))), _LEAST_SPREAD)
    inputs = to_tensor((points[rows] - centre) / spread, cpu)
    answers = to_tensor(truth.values[rows], cpu)
    weight = torch.zeros(len(truth.objective.names), points.shape[1], requires_grad=True)
    bias = torch.zeros(len(weight), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=60, line_search_fn="strong_wolfe")
    # A multi-label loss is a mean over labels too, so its penalty must be as well.
    terms = answers.numel()

    def penalised_loss() -> Tensor:
        optimiser.zero_grad()
        loss = metrics.loss(truth.objective, inputs @ weight.t() + bias, answers)
        loss = loss + PROBE_PENALTY * weight.square().sum() / terms
        loss.backward()
        return loss.detach()

    optimiser.step(penalised_loss)
    unscaled = weight.detach().numpy() / spread
    return LinearMap(unscaled, bias.detach().numpy() - unscaled @ centre)


def fit_clusters(points: Floats, count: int) -> LinearMap:
    """K-means, as logits that fall with the squared distance from each centre."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    sample = points[watched(np.arange(len(points)), _MOST_FITTED_ROWS)]
    with warnings.catch_warnings():
        # Nodes that the model cannot tell apart leave clusters empty, which the scores then show.
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(count, n_init=5, random_state=0).fit(sample)
    # Numbered by their first nodes, clusters keep their colours from one fit to the next.
    first_nodes = np.full(count, len(sample))
    np.minimum.at(first_nodes, means.labels_, np.arange(len(sample)))
    centres = means.cluster_centers_[np.argsort(first_nodes, kind="stable")]
    sharpness = 4 / max(means.inertia_ / len(sample), 4 * _LEAST_SPREAD)
    weight, bias = 2 * sharpness * centres, -sharpness * np.square(centres).sum(axis=1)
    return LinearMap(weight - weight.mean(axis=0), bias - bias.mean())
