"""Loads a large CSV, trains on it with sampling and explains a node, by commands and in the app."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.large_in_app import waits_in_app
from benchmarks.page import gigabytes, table

NODES, EDGES_A_NODE = 1_000_000, 10
CLASSES, FEATURES, HOMOPHILY = 4, 8, 0.8
EPOCHS = 1
_TARGET_GB = 8


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    answer: dict[str, Any]


def write_graph(folder: Path, nodes: int) -> None:
    """Planted classes, text ids, and features that alone say little."""
    rng = np.random.default_rng(0)
    ids = pd.Series(np.arange(nodes)).map("n{}".format)
    classes = np.arange(nodes) % CLASSES
    source, target = rng.integers(nodes, size=(2, nodes * EDGES_A_NODE))
    alike = rng.random(len(source)) < HOMOPHILY
    target = np.where(alike, target - target % CLASSES + classes[source], target)
    edges = pd.DataFrame({"source": ids.array[source], "target": ids.array[target]})
    edges.to_csv(folder / "edges.csv", index=False)
    values = rng.normal(size=(nodes, FEATURES)) + np.eye(CLASSES, FEATURES)[classes]
    columns = {f"x{index}": column.round(2) for index, column in enumerate(values.T)}
    labels = np.array(list("abcd"))[classes]
    pd.DataFrame({"id": ids, **columns, "label": labels}).to_csv(folder / "nodes.csv", index=False)


def run_command(folder: Path, line: str) -> Cost:
    """In a process of its own, whose peak resident memory the kernel reports."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "engine.cli.main", *line.split(), "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        answer = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024, answer)


@dataclass(frozen=True)
class Costs:
    commands: dict[str, Cost]
    waits_in_app: dict[str, float]
    bytes_in_app: int


def measure(nodes: int) -> Costs:
    files = "edges.csv --nodes nodes.csv --undirected"
    lines = {
        "Load": f"inspect {files}",
        "Load, train, save": f"train {files} --model gcn --epochs {EPOCHS} --out run.hopscope",
        "Open, explain, check": "explain run.hopscope --target n7 --check",
    }
    # On Linux a command would start with this process's peak.
    fresh = multiprocessing.get_context("forkserver")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, fresh) as launcher:
        write_graph(Path(folder), nodes)
        costs = launcher.map(partial(run_command, Path(folder)), lines.values())
        commands = dict(zip(lines, costs, strict=True))
        return Costs(commands, *waits_in_app(Path(folder) / "run.hopscope"))


def section() -> str:
    sizes = measure(NODES // 10), measure(NODES)
    tenth, whole = (size.commands for size in sizes)
    in_app = [
        (step, *(f"{size.waits_in_app[step]:.1f} s" for size in sizes))
        for step in sizes[0].waits_in_app
    ]
    in_app.append(("Peak memory", *(gigabytes(size.bytes_in_app) for size in sizes)))
    rows = [
        (
            step,
            *(
                f"{cost.seconds:.0f} s, {gigabytes(cost.peak_bytes)}"
                for cost in (small, whole[step])
            ),
            f"{whole[step].seconds / small.seconds:.1f}×, "
            f"{whole[step].peak_bytes / small.peak_bytes:.1f}×",
        )
        for step, small in tenth.items()
    ]
    trained = whole["Load, train, save"].answer
    peak = max(cost.peak_bytes for cost in whole.values())
    return "\n\n".join(
        [
            "## A large graph",
            f"Two generated CSV files: {NODES:,} nodes with text ids, {FEATURES} features and "
            f"{CLASSES} classes, and {NODES * EDGES_A_NODE:,} edges. Each row is one command, from "
            f"start to exit, with its peak resident memory. Training is {EPOCHS} epoch of a GCN "
            "with the default sampler, then the prediction for every node and the features-only "
            "baseline. The explanation is integrated gradients.",
            table(("Command", "A tenth of the size", "Full size", "Growth"), rows),
            f"The peak is {gigabytes(peak)}, against a target of {_TARGET_GB} GB. Test accuracy at "
            f"full size is {trained['test']['accuracy']:.1%}, and "
            f"{trained['baselines'][0]['test']['accuracy']:.1%} from features alone.",
            "The saved run is then opened in the app, in Chromium with reduced motion. Memory is "
            "that of the server and its workers together, read twice a second.",
            table(("In the app", "A tenth of the size", "Full size"), in_app),
        ]
    )
