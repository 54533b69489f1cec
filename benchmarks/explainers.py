"""Ranks every explainer on five data sets, and writes docs/benchmarks/explainers.md."""

from __future__ import annotations

import argparse
import math
from collections import Counter
from functools import cache, partial

import torch

from benchmarks.notes import remembered
from benchmarks.page import machine, table, write_page
from engine.explain.checks.evidence import LEVEL
from engine.explain.checks.verdict import assess
from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.explain.survey.leaderboard import Standing, attempts, leaderboard_targets, standings
from engine.graphs.datasets import DATASETS, load_dataset
from engine.training.predictor import Predictor
from engine.training.settings import choose_settings
from engine.training.train import train

DATA = ("ba-shapes", "tree-cycles", "ba-2motifs", "nci-benzene", "mutagenicity")
TARGETS, TARGETS_IF_SLOW, TARGETS_FOR_VERDICTS = 20, 6, 50
_JUDGED = ("random", "integrated-gradients", "occlusion")
_VERDICTS = ("supported", "unstable", "no-better-than-chance", "undecidable")
_METHOD = f"""\
`python -m benchmarks.explainers` writes this page; with `--resume` it keeps the data sets that it
has finished. The model is `gin` with its defaults and seed 0. Targets are drawn with seed 0 from
all nodes or graphs that hold a motif, whether or not the model trained on them or gets them right.
Each method runs with its defaults on {TARGETS} targets, or on the first {TARGETS_IF_SLOW} if it
is a slow search; those rows come last, and do not compare with the others. All are judged by their
edge scores, which for some are derived from scores of nodes or features.

- **Fidelity+** is the fall in the predicted class's probability when the top edges are deleted
  (high is good), and **fidelity−** the fall when all others are (low is good). The top edges are a
  quarter of the receptive field's, and ten at most. Rows are in order of the difference.
- **AUC** says how well the size of a score tells a motif's edges from the others in the receptive
  field. It is the mean of one AUC a target. Published figures pool all targets' edges, and use
  other models, so they do not compare directly. `distance` never looks at the model.
- **Seconds** is CPU time for one explanation, on one thread. `pgexplainer` trains once for each
  class, and that time is shared among its targets.

The starting value of the learned masks, `gnnexplainer`'s `sharpness` and `pgexplainer`'s choice of
examples were settled on these same models, with another random draw of targets. Those two methods'
rows may therefore flatter them."""


@cache
def _trained(data: str) -> Predictor:
    graph = load_dataset(data)
    return Predictor(train(graph, choose_settings(graph, "gin", seed=0), "cpu"))


def measure(data: str) -> tuple[float, list[Standing]]:
    """The model's test accuracy, and the leaderboard."""
    predictor = _trained(data)
    targets = leaderboard_targets(predictor, TARGETS)
    for method in ("integrated-gradients", "gnnexplainer"):
        # Their first call imports libraries, which is no part of their time.
        attempts(predictor, method, targets[:1])
    tried = []
    for explainer in EXPLAINERS:
        if explainer.scored and not explainer.refusal(predictor):
            searches = explainer.slow and "budget" in explainer.options.specs()
            count = TARGETS_IF_SLOW if searches else TARGETS
            tried += attempts(predictor, explainer.name, targets[:count])
            print(data, standings(tried[-count:])[0], flush=True)
    return predictor.run.test["accuracy"], sorted(standings(tried), key=lambda row: -row.targets)


def count_verdicts(method: str) -> Counter[str]:
    """How many house nodes get each verdict, and how many pass the deletion test."""
    predictor = _trained(DATA[0])
    counts: Counter[str] = Counter()
    for seed, target in enumerate(leaderboard_targets(predictor, TARGETS_FOR_VERDICTS)):
        found = assess(predictor, explain(predictor, Question(target, method, seed)))
        trial = found.trial_of(found.part)
        counts.update({found.verdict: 1, "passed": int(bool(trial and trial.passed))})
    print(method, dict(counts), flush=True)
    return counts


def _leaderboard(data: str, resume: bool) -> str:
    accuracy, stored = remembered("explainers", data, partial(measure, data), resume)
    ranked = [Standing(**row) for row in stored]

    def cell(number: float) -> str:
        return "" if math.isnan(number) else f"{number:z.3f}"

    rows = (
        [
            f"`{row.method}`",
            *map(cell, (row.plus, row.minus, row.auc, row.seconds)),
            str(row.targets),
        ]
        for row in ranked
    )
    failures = (f"`{row.method}`: {row.failure}" for row in ranked if row.failure)
    return "\n\n".join(
        [
            f"## {DATASETS[data].title}",
            f"Test accuracy {accuracy:.1%}.",
            table(["Method", "Fidelity+", "Fidelity−", "AUC", "Seconds", "Targets"], rows),
            *failures,
        ]
    )


def _verdict_table(resume: bool) -> str:
    verdicts = {
        method: remembered("explainers", method, partial(count_verdicts, method), resume)
        for method in _JUDGED
    }
    columns = (*_VERDICTS, "passed")
    rows = (
        [f"`{method}`", *(f"{counts.get(one, 0) / TARGETS_FOR_VERDICTS:.0%}" for one in columns)]
        for method, counts in verdicts.items()
    )
    return "\n\n".join(
        [
            "## Verdicts on BA-Shapes",
            f"Over {TARGETS_FOR_VERDICTS} house nodes, each with a seed of its own. The last "
            f"column is the deletion test alone, whose level is {LEVEL:.0%}. We accept "
            "`random` as supported for at most 10%, and want one of the others at 70% or more. "
            "With so few targets, a share can be off by ten points.",
            table(["Method", *(f"`{name}`" for name in _VERDICTS), "Passes the test"], rows),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resume", action="store_true", help="keep finished data sets")
    resume = parser.parse_args().resume
    torch.set_num_threads(1)
    leaderboards = [_leaderboard(data, resume) for data in DATA]
    write_page(
        "explainers",
        "# Explainers",
        _METHOD,
        f"Measured on {machine()}.",
        _verdict_table(resume),
        *leaderboards,
    )


if __name__ == "__main__":
    main()
