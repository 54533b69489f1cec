"""Scores both generators on two collections, and writes docs/benchmarks/generators.md."""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from statistics import mean, stdev
from typing import Any

from benchmarks.notes import remembered
from benchmarks.page import machine, table, write_page
from engine.generate.declaration import GENERATORS
from engine.generate.mmd import discrepancy
from engine.generate.result import Recipe
from engine.generate.shapes import Shape, Vocabulary
from engine.generate.train import train_generator
from engine.graphs.datasets import DATASETS, load_dataset
from engine.options import Value

SEEDS = {"community-small": 3, "mutag": 2}
CANDIDATES: dict[str, list[dict[str, Value]]] = {
    "graphrnn": [
        {"steps": 150, "learning_rate": 0.01},
        {"steps": 600, "learning_rate": 0.01},
        {"steps": 600, "learning_rate": 0.003},
        {"steps": 1200, "learning_rate": 0.01},
    ],
    "graphvae": [
        {"steps": 600, "decoding": decoding, "kl_weight": weight}
        for decoding in ("likeliest", "drawn")
        for weight in (1.0, 0.3)
    ],
}
_TUNING_DRAW, _VALIDATION_DRAW = {"seed": 1}, {"seed": 2, "graphs": 300}
_STATISTICS = ("degree", "clustering")

Row = dict[str, Any]


@cache
def _validation_graphs() -> list[Shape]:
    drawn = load_dataset("community-small", _VALIDATION_DRAW)
    assert drawn.members is not None
    return [Vocabulary().shape_of(drawn.member(one)) for one in drawn.members.ids]


def measure(data: str, recipe: Recipe, tuning: bool) -> Row:
    collection = load_dataset(data, _TUNING_DRAW if tuning else None)
    began = time.process_time()
    trained = train_generator(collection, recipe, "cpu")
    row: Row = {"seconds": time.process_time() - began, "best_step": trained.best_step}
    if tuning:
        samples = [sample.shape for sample in trained.samples]
        return row | asdict(discrepancy(samples, _validation_graphs()))
    return row | asdict(trained.scores) | (asdict(trained.chemistry) if trained.chemistry else {})


def _remembered(data: str, recipe: Recipe, resume: bool, tuning: bool = False) -> Row:
    described = (data, tuning, recipe.generator, recipe.seed, *recipe.options.values())
    name = "-".join(map(str, described))
    row: Row = remembered("generators", name, lambda: measure(data, recipe, tuning), resume)
    print(name, row, flush=True)
    return row


def _spread(values: Sequence[float | None], form: str = ".3f") -> str:
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return f"{known[0]:{form}}" if known else "–"
    return f"{mean(known):{form}} ± {stdev(known):{form}}"


def _results(data: str, resume: bool) -> Iterator[str]:
    seeds = range(SEEDS[data])
    runs = {
        one.name: [_remembered(data, Recipe.of(one.name, seed), resume) for seed in seeds]
        for one in GENERATORS
    }

    def mmds(rows: list[Row], which: str) -> list[str]:
        return [_spread([row[which][name] for row in rows]) for name in _STATISTICS]

    def wins(rows: list[Row]) -> str:
        won = sum(
            all(row["generated"][name] < row["random_baseline"][name] for name in _STATISTICS)
            for row in rows
        )
        return f"{won} of {len(rows)}"

    # A seed gives every generator the same split, and so the same floor and baseline.
    any_runs = next(iter(runs.values()))
    yield f"## {DATASETS[data].title}, seeds 0 to {seeds[-1]}"
    yield table(
        ["", "Degree MMD", "Clustering MMD", "Beats the baseline on both", "CPU seconds"],
        [
            ["Training set (the floor)", *mmds(any_runs, "training_set"), "", ""],
            *(
                [
                    f"`{name}`",
                    *mmds(rows, "generated"),
                    wins(rows),
                    f"{mean(row['seconds'] for row in rows):.0f}",
                ]
                for name, rows in runs.items()
            ),
            ["Erdős–Rényi", *mmds(any_runs, "random_baseline"), "", ""],
        ],
    )
    if "validity" in any_runs[0]:
        shares = ("validity", "uniqueness", "novelty")
        yield table(
            ["", *(share.capitalize() for share in shares)],
            (
                [f"`{name}`", *(_spread([row[share] for row in rows], ".0%") for share in shares)]
                for name, rows in runs.items()
            ),
        )
        passing = mean(row["training_validity"] for row in any_runs)
        yield f"Of the training molecules, {passing:.0%} pass the same check of validity."


def _settings(resume: bool) -> Iterator[str]:
    def rows() -> Iterator[list[str]]:
        for name, candidates in CANDIDATES.items():
            for changes in candidates:
                recipe = Recipe.of(name, 0, changes)
                row = _remembered("community-small", recipe, resume, tuning=True)
                flags = " ".join(f"--{key.replace('_', '-')} {one}" for key, one in changes.items())
                yield [
                    f"`{name}`",
                    f"`{flags}`{' (default)' if recipe == Recipe.of(name) else ''}",
                    *(f"{row[statistic]:.3f}" for statistic in _STATISTICS),
                    str(row["best_step"]),
                    f"{row['seconds']:.0f}",
                ]

    yield "## Settings"
    yield (
        "The defaults are chosen on other graphs than those above: each candidate trains once on "
        "a second draw of Community-small, and is scored against "
        f"{_VALIDATION_DRAW['graphs']} validation graphs from a third. Nothing is tuned on MUTAG. "
        "GraphVAE keeps its paper's decoding, the likeliest graph."
    )
    yield table(["", "Flags", "Degree MMD", "Clustering MMD", "Step kept", "CPU seconds"], rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resume", action="store_true", help="keep finished runs")
    resume = parser.parse_args().resume
    settings = list(_settings(resume))
    write_page(
        "generators",
        "# Generators",
        "`python -m benchmarks.generators` writes this page; with `--resume` it keeps the runs "
        "that it has finished. Each run is `hopscope generate DATA --model G --seed S`, and the "
        "seed also draws the split. A cell is a mean and a standard deviation over seeds, and "
        "a lower MMD is better. [Generating graphs](../generate.md#scores) defines the scores. "
        "Time is CPU time on one thread, for training, sampling and scoring.",
        f"Measured on {machine()}.",
        *(paragraph for data in SEEDS for paragraph in _results(data, resume)),
        *settings,
    )


if __name__ == "__main__":
    main()
