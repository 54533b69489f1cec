"""Several models, or one option's values, over several seeds on one split."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.models.declaration import ARCHITECTURES
from engine.options import Value
from engine.training.options import DataOptions, TrainingOptions
from engine.training.run import Objective, Scores, Settings
from engine.training.settings import choose_settings
from engine.training.train import train

BASELINE_MODEL = "mlp"
MOST_TRIALS = 2000
# A model's preset may choose its own features, but never its own split.
SPLIT_OPTIONS = DataOptions.specs().keys() - {"derived_features", "normalise_rows"}


@dataclass(frozen=True)
class Sweep:
    option: str
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Trial:
    settings: Settings
    swept: Value | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    validation: Scores
    test: Scores
    seconds: float
    objective: Objective
    predictions: Floats | None
    """Kept for the first seed alone."""


@dataclass(frozen=True, eq=False)
class Result:
    """One model, at one value of the swept option, over all seeds."""

    model: str
    swept: Value | None
    outcomes: tuple[Outcome, ...]

    @property
    def name(self) -> str:
        return self.model if self.swept is None else f"{self.model} ({self.swept})"

    @property
    def metric(self) -> str:
        return next(iter(self.outcomes[0].test))

    @property
    def scores(self) -> list[float]:
        return [outcome.test[self.metric] for outcome in self.outcomes]

    @property
    def mean(self) -> float:
        return float(np.mean(self.scores))

    @property
    def std(self) -> float:
        """The sample standard deviation; 0 for one seed."""
        return float(np.std(self.scores, ddof=1)) if len(self.scores) > 1 else 0.0

    @property
    def validation_mean(self) -> float | None:
        found = [
            one.validation[self.metric] for one in self.outcomes if self.metric in one.validation
        ]
        return float(np.mean(found)) if found else None

    @property
    def seconds(self) -> float:
        return float(np.mean([outcome.seconds for outcome in self.outcomes]))


def plan(
    graph: Graph,
    models: Sequence[str],
    seeds: int,
    task: str | None = None,
    changes: Mapping[str, Any] | None = None,
    sweep: Sweep | None = None,
) -> list[Trial]:
    """Every run to make, the features-only baseline's included. Each change goes to the models
    that have that option."""
    names = list(dict.fromkeys(ARCHITECTURES[model].name for model in models))
    if not names or seeds < 1:
        raise UserError("Choose at least one model and one seed.")
    if sweep and not sweep.values:
        raise UserError(f"List the values of {sweep.option} to sweep over.")
    changes = dict(changes or {})
    for option in [*changes, *([sweep.option] if sweep else [])]:
        if not any(_has_option(model, option) for model in names):
            raise UserError(f"None of these models has an option '{option}'.")
    first = choose_settings(graph, names[0], task, 0, _changes_for(names[0], changes))
    changes |= {name: first.options[name] for name in SPLIT_OPTIONS}
    variants = [
        trial for model in names for trial in _variants(graph, model, first.task, changes, sweep)
    ]
    if BASELINE_MODEL not in names:
        same_split = {name: changes[name] for name in SPLIT_OPTIONS}
        variants += _variants(graph, BASELINE_MODEL, first.task, same_split, None)
    if len(variants) * seeds > MOST_TRIALS:
        raise UserError(
            f"That is {len(variants) * seeds:,} runs, and the limit is {MOST_TRIALS:,}."
        )
    return [
        replace(trial, settings=replace(trial.settings, seed=seed))
        for seed in range(seeds)
        for trial in variants
    ]


def run_trial(graph: Graph, trial: Trial, device: str) -> Outcome:
    run = train(graph, trial.settings, device)
    if not run.test:
        raise UserError(
            "Nothing is held out for testing, so there is nothing to compare. Label more."
        )
    predictions = run.predictions if trial.settings.seed == 0 else None
    return Outcome(run.validation, run.test, run.seconds, run.objective, predictions)


def gather(trials: Sequence[Trial], outcomes: Sequence[Outcome | None]) -> list[Result]:
    """Results in the order planned, from whichever trials have finished."""
    groups: dict[tuple[str, Value | None], list[Outcome]] = {}
    for trial, outcome in zip(trials, outcomes, strict=True):
        group = groups.setdefault((trial.settings.model, trial.swept), [])
        group.extend([outcome] if outcome else [])
    return [Result(*key, tuple(found)) for key, found in groups.items() if found]


def _variants(
    graph: Graph, model: str, task: str, changes: Mapping[str, Any], sweep: Sweep | None
) -> list[Trial]:
    own = _changes_for(model, changes)
    if sweep is None or not _has_option(model, sweep.option):
        return [Trial(choose_settings(graph, model, task, 0, own))]
    swept = (
        choose_settings(graph, model, task, 0, own | {sweep.option: one}) for one in sweep.values
    )
    by_value = {settings.options[sweep.option]: settings for settings in swept}
    return [Trial(settings, value) for value, settings in by_value.items()]


def _changes_for(model: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if _has_option(model, name)}


def _has_option(model: str, name: str) -> bool:
    return name in ARCHITECTURES[model].options.specs() | TrainingOptions.specs()
