"""Runs the checks on an explanation, and draws one conclusion from them."""

from contextlib import suppress
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.explain.budget import affordable_passes
from engine.explain.checks.curves import POINTS, Bench
from engine.explain.checks.evidence import (
    FEWEST_PARTS,
    Assessment,
    Randomisation,
    SeedAgreement,
    Trial,
    Verdict,
)
from engine.explain.checks.ranking import merits
from engine.explain.checks.repeats import across_seeds, with_untrained_weights
from engine.explain.declaration import EXPLAINERS, Explainer, Report
from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.explain.result import Explanation, Question
from engine.training.metrics import unbeaten_baselines
from engine.training.predictor import Predictor
from engine.training.run import Run

_RANDOM_COUNTS = (99, 59, 39, 19)
"""One less than a multiple of 20, so that the test uses all of its level."""
_SHARE_OF_BUDGET = 0.25
_SEEDS, _SEEDS_IF_SLOW = 5, 3


def assess(
    predictor: Predictor, explanation: Explanation, report: Report = lambda share: None
) -> Assessment:
    """Like `explain`, this seeds the whole process."""
    caveat = weak_model(predictor.run)
    if not explanation.scored:
        sentence = (
            "This describes a class and scores no part of a prediction, so nothing is tested."
        )
        return Assessment("undecidable", sentence, caveat=caveat)
    probe = Probe(predictor, explanation.question)
    parts = (
        explanation.scored if "edges" in predictor.architecture.uses else explanation.scored[::-1]
    )
    benches = [Bench(probe, part) for part in parts]
    seed_count = _seed_count(EXPLAINERS[explanation.question.method])
    tested = 0.9 if seed_count == 1 else 0.3
    trials = _trials(benches, explanation, stage(report, 0, tested))
    if benches[0].count < FEWEST_PARTS:
        return Assessment("undecidable", _too_few(benches[0]), parts[0], trials, caveat=caveat)
    # Not the best of the tests, which would pass too often: the first whose parts matter at all.
    trial = next((trial for trial in trials if trial.moves), trials[0])
    main = benches[parts.index(trial.part)]
    seeds = randomisation = None
    repeated = 1 - (1 - tested) / seed_count
    if seed_count > 1:
        seeds = across_seeds(main, explanation, seed_count, stage(report, tested, repeated))
    # Some methods have nothing to say of an untrained network.
    with suppress(UserError):
        randomisation = with_untrained_weights(main, explanation, stage(report, repeated, 1))
    ranks_nothing = np.ptp(merits(explanation, main.part, main.regression)[trial.order]) == 0
    verdict, sentence = conclude(trial, seeds, randomisation, bool(ranks_nothing))
    if trial is not trials[0]:
        sentence += f" Removing {parts[0]} hardly moves it."
    return Assessment(verdict, sentence, trial.part, trials, seeds, randomisation, caveat)


def conclude(
    trial: Trial,
    seeds: SeedAgreement | None,
    randomisation: Randomisation | None,
    ranks_nothing: bool,
) -> tuple[Verdict, str]:
    parts, count = trial.part, trial.random_count
    if not trial.moves:
        return "undecidable", f"The prediction hardly moves, whichever {parts} are removed."
    if ranks_nothing:
        return "no-better-than-chance", f"It gives all {parts} the same score."
    if trial.hangs_on_ties:
        return "undecidable", (
            f"So few {parts} matter here that {trial.tied} of {count} random rankings tie with it."
        )
    if not trial.passed:
        return "no-better-than-chance", (
            f"{trial.better + trial.tied} of {count} random rankings of the same {parts} "
            "account for the prediction at least as well."
        )
    if seeds and not seeds.agrees:
        return "unstable", (
            f"It beats chance, but other seeds share only {seeds.overlaps.mean():.0%} "
            f"of its top {parts}."
        )
    if randomisation and not randomisation.changed:
        return "undecidable", (
            "It beats chance, but its ranking did not change with random weights, so it may "
            "describe the graph and not the model."
        )
    beaten = count - trial.better - trial.tied
    return "supported", (
        f"Its top {parts} account for the prediction better than "
        f"{'all' if beaten == count else f'{beaten} of'} {count} random rankings do."
    )


def weak_model(run: Run) -> str | None:
    """A warning, if a baseline does as well on the test part as the model."""
    rivals = [baseline.name for baseline in unbeaten_baselines(run)]
    if not rivals:
        return None
    return (
        f"The model itself tests no better than its baseline ({', '.join(rivals)}), "
        "so what it relies on may say little about the data."
    )


def _seed_count(explainer: Explainer[Any]) -> int:
    if not explainer.seeded:
        return 1
    return _SEEDS_IF_SLOW if explainer.slow else _SEEDS


def _trials(benches: list[Bench], explanation: Explanation, report: Report) -> tuple[Trial, ...]:
    probe = benches[0].probe
    benches = [bench for bench in benches if bench.count >= FEWEST_PARTS]
    affordable = _SHARE_OF_BUDGET * affordable_passes(probe) / (2 * POINTS)
    nearness = None
    if not EXPLAINERS["distance"].refusal(probe.predictor):
        nearness = explain(probe.predictor, Question(probe.question.target, "distance"))
    trials: list[Trial] = []
    for done, bench in enumerate(benches):
        on_offer = _RANDOM_COUNTS[2:] if any(one.moves for one in trials) else _RANDOM_COUNTS
        count = next((count for count in on_offer if count <= affordable), on_offer[-1])
        near = None
        if nearness and bench.part != "features":
            near = merits(nearness, bench.part, regression=False)
        progress = stage(report, done / len(benches), (done + 1) / len(benches))
        ranked = merits(explanation, bench.part, bench.regression)
        trials.append(bench.trial(ranked, near, count, progress))
    return tuple(trials)


def _too_few(bench: Bench) -> str:
    return (
        f"Too few {bench.part} reach this prediction to tell an explanation from luck: "
        f"{bench.count}, where the test needs {FEWEST_PARTS}."
    )
