"""The same question again: with other seeds, and with untrained weights."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.explain.checks.curves import Bench
from engine.explain.checks.evidence import Randomisation, SeedAgreement
from engine.explain.checks.ranking import merits, overlap, rank_correlation, scores_of, top_size
from engine.explain.declaration import Report
from engine.explain.explain import explain, explain_with_seeds
from engine.explain.result import Explanation
from engine.options import LARGEST_SEED
from engine.training.device import fix_randomness
from engine.training.predictor import Predictor
from engine.training.snapshots import as_arrays

_SEEDS = LARGEST_SEED + 1


def across_seeds(
    bench: Bench, explanation: Explanation, count: int, report: Report
) -> SeedAgreement:
    """With `count` seeds in all: the explanation's own, and those after it."""
    question = explanation.question
    seeds = tuple((question.seed + step) % _SEEDS for step in range(count))
    others = explain_with_seeds(bench.probe.predictor, question, seeds[1:], report)
    repeats = [explanation, *others]
    ranked = [merits(one, bench.part, bench.regression) for one in repeats]
    overlaps = [overlap(*pair, top_size(bench.count)) for pair in combinations(ranked, 2)]
    spread = np.std([scores_of(one, bench.part) for one in repeats], axis=0, ddof=1)
    return SeedAgreement(seeds, np.array(overlaps), spread)


def with_untrained_weights(bench: Bench, explanation: Explanation, report: Report) -> Randomisation:
    """The check of Adebayo and others (2018), on the same target, class and seed."""
    question = replace(explanation.question, class_name=explanation.class_name)
    blind = explain(_untrained(bench.probe.predictor, question.seed), question, report)
    ours, theirs = (merits(one, bench.part, bench.regression) for one in (explanation, blind))
    return Randomisation(
        rank_correlation(ours, theirs), overlap(ours, theirs, top_size(bench.count))
    )


def _untrained(predictor: Predictor, seed: int) -> Predictor:
    run = predictor.run
    # Not the seed of the training, whose first weights a short run stays close to.
    fix_randomness((seed + run.settings.seed + 1) % _SEEDS, predictor.graph)
    outputs = len(run.objective.names)
    network = predictor.task.build_network(run.graph, run.settings, run.encoding, outputs)
    return predictor.with_weights(as_arrays(network.state_dict()))
