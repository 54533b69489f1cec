"""An explanation as an order of parts, and how far two orders agree."""

import math

import numpy as np
import pandas as pd

from engine.explain.result import Explanation, Scored
from engine.graphs.arrays import Floats, Ints

_LARGEST_TOP = 10


def scores_of(explanation: Explanation, part: Scored) -> Floats:
    return {
        "edges": explanation.edge_scores,
        "nodes": explanation.node_scores,
        "features": explanation.feature_scores,
    }[part]


def merits(explanation: Explanation, part: Scored, regression: bool) -> Floats:
    """Greatest for what argues most for the class, or moves a predicted value most either way."""
    scores = scores_of(explanation, part)
    return np.abs(scores) if regression and explanation.signed else scores


def best_first(values: Floats, seed: int = 0) -> Ints:
    """Ties fall at random, since the order of a file's rows can give the answer away."""
    shuffled = np.random.default_rng([seed, len(values)]).permutation(len(values))
    return shuffled[np.argsort(-values[shuffled], kind="stable")]


def top_size(count: int) -> int:
    """How many parts count as "the explanation": a quarter of them, and ten at most."""
    return min(math.ceil(count / 4), _LARGEST_TOP)


def overlap(first: Floats, second: Floats, top: int) -> float:
    """The share of their `top` best parts that two sets of scores have in common."""
    ours, theirs = best_first(first)[:top], best_first(second)[:top]
    return len(np.intersect1d(ours, theirs)) / max(len(ours), 1)


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's; 0 where either set of scores ranks nothing."""
    if not len(first) or np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    # Not by scipy.stats, whose import would delay a first verdict by half a second.
    return float(pd.Series(first).rank().corr(pd.Series(second).rank()))
