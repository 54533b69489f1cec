"""Times an epoch on Cora for Hopscope and for PyG in turn, and writes docs/benchmarks/speed.md."""

import os
import statistics
import time
from collections.abc import Callable

import torch

from benchmarks.page import machine, table, write_page
from benchmarks.pyg_recipes import pyg_epoch
from engine.graphs.datasets import load_dataset
from engine.graphs.record import Graph
from engine.training.settings import choose_settings
from engine.training.train import train

ROUNDS = 5
OUR_EPOCHS = 200
PYG_EPOCHS = 10
_METHOD = f"""\
`python -m benchmarks.speed` writes this page; run it on an idle machine. An epoch is one training
step and one evaluation on Cora, with the papers' settings. The three contestants take turns for
{ROUNDS} rounds, and the table has the medians of the wall-clock time.

- **Hopscope** is a whole `train` call of {OUR_EPOCHS} epochs on one thread, divided by their
  number, so it includes encoding the graph and scoring.
- **PyG's example** has dense features and an edge list, as in PyG's `examples/gcn.py` and `gat.py`.
- **PyG with care** has CSR features with dropout on the non-zeros alone, and for GCN a CSR
  adjacency and cached normalisation.

PyG is timed over {PYG_EPOCHS} warm epochs, on one thread and on all, and gets the better of
the two."""


def _seconds(work: Callable[[], object], repeats: int) -> float:
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - started) / repeats


def _best_threading(epoch: Callable[[], None]) -> float:
    times = []
    for threads in {1, os.cpu_count() or 1}:
        torch.set_num_threads(threads)
        epoch()
        times.append(_seconds(epoch, PYG_EPOCHS))
    return min(times)


def _row(graph: Graph, model: str) -> list[str]:
    settings = choose_settings(graph, model, changes={"epochs": OUR_EPOCHS, "patience": 0})
    recipes = [pyg_epoch(graph, model, careful) for careful in (False, True)]
    rounds = [
        (
            _seconds(lambda: train(graph, settings, "cpu"), 1) / OUR_EPOCHS,
            *map(_best_threading, recipes),
        )
        for _ in range(ROUNDS)
    ]
    ours, *theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    peers = (f"{1000 * one:.1f} ms (**{one / ours:.1f}×**)" for one in theirs)
    return [f"`{model}`", f"{1000 * ours:.1f} ms", *peers]


def main() -> None:
    graph = load_dataset("cora")
    header = ("Model", "Hopscope", "PyG's example", "PyG with care")
    results = table(header, [_row(graph, model) for model in ("gcn", "gat")])
    print(results)
    write_page(
        "speed",
        "# Speed",
        _METHOD,
        results,
        f"Measured on {machine()}. The GPU path is unmeasured.",
    )


if __name__ == "__main__":
    main()
