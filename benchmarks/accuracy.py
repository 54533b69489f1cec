"""Trains every model with its default settings, and writes docs/benchmarks/accuracy.md."""

from __future__ import annotations

import argparse
import hashlib
import json
import time
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np

from benchmarks.accuracy_rows import ROWS, Row
from benchmarks.notes import remembered
from benchmarks.page import machine, table, write_page
from engine.figures.tables import METRIC_TITLES
from engine.graphs.datasets import load_dataset
from engine.models.presets import NAMED_PRESETS
from engine.options import Value
from engine.training.metrics import LOWER_IS_BETTER
from engine.training.run import FEATURES_ONLY, Scores, Settings
from engine.training.settings import choose_settings
from engine.training.train import features_only_settings, train

REPEATS = 10
_METHOD = f"""\
`python -m benchmarks.accuracy` writes this page. Every model runs with its defaults for the data
set, which were chosen on validation data. A figure is the mean and the sample standard deviation
of {REPEATS} test scores:

- **published split:** seeds 0 to {REPEATS - 1} on the data set's own split;
- **random splits:** seed *k* on the random split with split seed *k*;
- **folds:** {REPEATS}-fold cross-validation. The fold is the test part, and the validation
  part that picks the epoch comes from the other folds.

`dgi` and `deepwalk` learn without labels, and are scored by a linear classifier on their frozen
embeddings. "Features only" is `mlp` on the same splits. Time is CPU seconds a run, on one
thread."""
_PUBLISHED = """\
Published figures are those of each model's paper, except for `sortpool` and `diffpool`, which are
from Errica et al. (2020), who kept a true test fold. † marks a figure that we have not checked
against its source. ‡ is the best epoch on the validation folds, with no test fold.
Published figures near 85 for a GCN like `cora-best` are on a random split, not the public one."""


@dataclass(frozen=True)
class Measurement:
    test: Scores
    baselines: dict[str, Scores]
    seconds: float


def measure(data: str, settings: Settings, resume: bool) -> Measurement:
    def one_run() -> Measurement:
        graph = _graph(data)
        started = time.process_time()
        run = train(graph, settings, "cpu")
        baselines = {baseline.name: baseline.test for baseline in run.baselines}
        return Measurement(run.test, baselines, time.process_time() - started)

    key = hashlib.sha256(json.dumps([data, asdict(settings)], sort_keys=True).encode()).hexdigest()
    return Measurement(**remembered("accuracy", key, one_run, resume))


def cells(row: Row, resume: bool) -> list[str]:
    graph = _graph(row.data)
    tuned = dict(NAMED_PRESETS[row.preset].changes if row.preset else {})
    repeats = [
        choose_settings(graph, row.model, row.task, k, tuned | _split(row, k))
        for k in range(REPEATS)
    ]
    runs = [measure(row.data, settings, resume) for settings in repeats]
    metric = next(iter(runs[0].test))
    if row.task in ("link", "cluster"):
        rival = next(name for name in runs[0].baselines if name != FEATURES_ONLY)
        rival_scores = [run.baselines[rival] for run in runs]
    else:
        rival = FEATURES_ONLY
        baselines = (features_only_settings(graph, settings) for settings in repeats)
        rival_scores = [measure(row.data, settings, resume).test for settings in baselines]
    scores = [run.test[metric] for run in runs]
    mean = float(np.mean(scores))
    return [
        f"{graph.name}, {row.protocol}",
        f"`{row.model}`" + (f", preset `{row.preset}`" if row.preset else ""),
        METRIC_TITLES[metric],
        f"**{_say(metric, mean)}** ± {_say(metric, float(np.std(scores, ddof=1)))}",
        _against_floor(row, metric, mean),
        row.published,
        f"{_say(metric, float(np.mean([one[metric] for one in rival_scores])))} {rival}",
        f"{np.mean([run.seconds for run in runs]):.1f}",
    ]


def _split(row: Row, repeat: int) -> dict[str, Value]:
    if row.protocol == "folds":
        return {"folds": REPEATS, "fold": repeat + 1}
    return {"split": "random", "split_seed": repeat} if row.protocol == "random splits" else {}


def _against_floor(row: Row, metric: str, mean: float) -> str:
    if row.floor is None:
        return ""
    is_met = mean <= row.floor if metric in LOWER_IS_BETTER else mean >= row.floor
    return _say(metric, row.floor) + ("" if is_met else " **missed**")


def _say(metric: str, value: float) -> str:
    return f"{100 * value:.1f}" if metric == "accuracy" else f"{value:.3f}"


_graph = cache(load_dataset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "only", nargs="*", metavar="DATA/MODEL", help="print these rows, and write no page"
    )
    parser.add_argument(
        "--resume", action="store_true", help="reuse runs made with the same settings"
    )
    given = parser.parse_args()
    rows = []
    for row in ROWS:
        if not given.only or f"{row.data}/{row.preset or row.model}" in given.only:
            rows.append(cells(row, given.resume))
            print(*rows[-1], sep=" | ", flush=True)
    if not given.only:
        header = ("Data", "Model", "Metric", "Test", "Target", "Published", "Baseline", "Time")
        write_page(
            "accuracy",
            "# Accuracy",
            _METHOD,
            table(header, rows),
            _PUBLISHED,
            f"Measured on {machine()}.",
        )


if __name__ == "__main__":
    main()
