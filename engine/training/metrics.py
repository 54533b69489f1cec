"""Losses for training, and the scores that are reported."""

import numpy as np
import torch
from sklearn import metrics
from torch import Tensor
from torch.nn import functional

from engine.graphs.arrays import Floats, Ints
from engine.training.run import Objective, Scores

LOWER_IS_BETTER = frozenset({"rmse", "mae"})


def loss(objective: Objective, outputs: Tensor, truth: Tensor) -> Tensor:
    if objective.kind == "classes":
        return functional.cross_entropy(outputs, truth)
    if objective.kind == "multi-label":
        return functional.binary_cross_entropy_with_logits(outputs, truth)
    return functional.mse_loss(outputs, (truth - objective.mean) / objective.spread)


def headline_score(objective: Objective, outputs: Tensor, truth: Tensor) -> Tensor:
    """The first of `score`'s figures, on the device and cheap enough for every epoch."""
    if objective.kind == "classes":
        return (outputs.argmax(dim=1) == truth).float().mean()
    if objective.kind == "multi-label":
        chosen = outputs > 0
        return 2 * (chosen * truth).sum() / (chosen.sum() + truth.sum()).clamp(min=1)
    return torch.sqrt(loss(objective, outputs, truth)) * objective.spread


def score(objective: Objective, predictions: Floats, truth: Ints | Floats) -> Scores:
    if len(truth) == 0:
        return {}
    if objective.kind == "regression":
        return {
            "rmse": float(metrics.root_mean_squared_error(truth, predictions)),
            "mae": float(metrics.mean_absolute_error(truth, predictions)),
        }
    chosen = predictions.argmax(axis=1) if objective.kind == "classes" else predictions > 0.5
    macro, micro = (
        float(metrics.f1_score(truth, chosen, average=average, zero_division=0))
        for average in ("macro", "micro")
    )
    accuracy = float(np.mean(chosen == truth))
    if objective.kind == "classes":
        return {"accuracy": accuracy, "macro_f1": macro, "micro_f1": micro}
    return {"micro_f1": micro, "macro_f1": macro, "accuracy": accuracy}


def link_scores(links: Floats, others: Floats) -> Scores:
    """From the scores of true links, and of pairs that no edge joins."""
    if len(links) == 0:
        return {}
    truth = np.arange(len(links) + len(others)) < len(links)
    precision = metrics.average_precision_score(truth, np.concatenate([links, others]))
    area = area_under_curve(torch.tensor(links), torch.tensor(others))
    return {"auc": float(area), "ap": float(precision)}


def area_under_curve(links: Tensor, others: Tensor) -> Tensor:
    """The chance that a link outscores another pair, with ties as halves. Cheap for each epoch."""
    others = others.sort().values
    beaten = torch.searchsorted(others, links) + torch.searchsorted(others, links, right=True)
    return beaten.double().mean() / (2 * len(others))


def constant_guess(objective: Objective, train_truth: Ints | Floats) -> Floats:
    """The best prediction that looks at no input: the training labels' shares, or their mean."""
    if objective.kind == "classes":
        counts = np.bincount(train_truth.astype(np.int64), minlength=len(objective.names))
        return counts / counts.sum()
    return train_truth.mean(axis=0)
