"""Losses for training, and the scores that are reported."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.graphs.arrays import Floats, Ints
from engine.training.run import Baseline, Objective, Run, Scores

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
        errors = np.abs(predictions - truth)
        return {"rmse": float(np.sqrt(np.square(errors).mean())), "mae": float(errors.mean())}
    if objective.kind == "classes":
        chosen, count = predictions.argmax(axis=1), predictions.shape[1]
        hits = np.bincount(chosen[chosen == truth], minlength=count)
        sizes = np.bincount(np.concatenate([chosen, truth]).astype(np.int64), minlength=count)
        # A class that is neither present nor predicted has no F1.
        macro, micro = _f1_scores(hits[sizes > 0], sizes[sizes > 0])
        return {"accuracy": float(np.mean(chosen == truth)), "macro_f1": macro, "micro_f1": micro}
    chosen, held = predictions > 0.5, truth > 0
    macro, micro = _f1_scores((chosen & held).sum(axis=0), chosen.sum(axis=0) + held.sum(axis=0))
    return {"micro_f1": micro, "macro_f1": macro, "accuracy": float(np.mean(chosen == truth))}


def _f1_scores(hits: Ints, sizes: Ints) -> tuple[float, float]:
    """Macro and micro, from each label's right predictions, and its predictions plus its items.

    scikit-learn's checks of its input alone would cost as much as twenty epochs on Cora.
    """
    macro = np.mean(2 * hits / np.maximum(sizes, 1))
    return float(macro), float(2 * hits.sum() / max(sizes.sum(), 1))


def link_scores(links: Floats, others: Floats) -> Scores:
    """From the scores of true links, and of pairs that no edge joins."""
    from sklearn.metrics import average_precision_score

    if len(links) == 0:
        return {}
    truth = np.arange(len(links) + len(others)) < len(links)
    precision = average_precision_score(truth, np.concatenate([links, others]))
    area = area_under_curve(torch.tensor(links), torch.tensor(others))
    return {"auc": float(area), "ap": float(precision)}


def area_under_curve(links: Tensor, others: Tensor) -> Tensor:
    """The chance that a link outscores another pair, with ties as halves. Cheap for each epoch."""
    others = others.sort().values
    beaten = torch.searchsorted(others, links) + torch.searchsorted(others, links, right=True)
    return beaten.double().mean() / (2 * len(others))


def unbeaten_baselines(run: Run) -> list[Baseline]:
    """Those that test at least as well as the model does, by its headline score."""
    return [one for one in ranked_baselines(run) if _merit(run, one.test) >= _merit(run, run.test)]


def ranked_baselines(run: Run) -> list[Baseline]:
    """Those that have the run's headline score, the best first."""
    rivals = [one for one in run.baselines if next(iter(run.test), "") in one.test]
    return sorted(rivals, key=lambda one: -_merit(run, one.test))


def _merit(run: Run, scores: Scores) -> float:
    metric = next(iter(run.test))
    return -scores[metric] if metric in LOWER_IS_BETTER else scores[metric]


def constant_guess(objective: Objective, train_truth: Ints | Floats) -> Floats:
    """The best prediction that looks at no input: the training labels' shares, or their mean."""
    if objective.kind == "classes":
        counts = np.bincount(train_truth.astype(np.int64), minlength=len(objective.names))
        return counts / counts.sum()
    return train_truth.mean(axis=0)
