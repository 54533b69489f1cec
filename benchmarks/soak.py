"""The memory of a server and its workers, while visitors come and go."""

import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.page import table
from benchmarks.socket_visitor import new_visitor
from engine.workspace.limits import CLASSROOM_VARIABLE
from tests.browser.server import Server

_ARRIVAL_SECONDS = 8
_READING_SECONDS = 4
_IDLE_MINUTES = 1
_MODELS = ("gcn", "gat", "sage", "gin")
_ONE_LEAVES_EARLY_IN = 5
_ROWS = 10


@dataclass(frozen=True)
class _Sample:
    minute: float
    visitors: int
    server_mb: float
    workers_mb: float


def section(minutes: float = 20) -> str:
    settings = {CLASSROOM_VARIABLE: 1, "HOPSCOPE_IDLE_MINUTES": _IDLE_MINUTES}
    with (
        tempfile.TemporaryDirectory() as folder,
        Server("app.py", Path(folder), settings) as server,
        ThreadPoolExecutor(16) as visitors,
    ):
        errors = _visit(server.port, 0, reading_seconds=0)
        began, samples = time.monotonic(), []
        visits: list[Future[list[str]]] = []
        while (seconds := time.monotonic() - began) < 60 * minutes:
            samples.append(_Sample(seconds / 60, len(visits), *_megabytes(server.pid)))
            visits.append(visitors.submit(_visit, server.port, len(visits) + 1))
            time.sleep(_ARRIVAL_SECONDS)
        errors += [error for visit in visits for error in visit.result()]
        errors += ["a traceback in the log"] * server.log.read_text().count("Traceback")
    return _report(minutes, samples, errors)


def _visit(port: int, number: int, reading_seconds: float = _READING_SECONDS) -> list[str]:
    model, node = _MODELS[number % len(_MODELS)], number % 34
    training = f"train?data=karate&model={model}&seed={number}"
    with new_visitor(port) as tab:
        tab.follow("graph")
        if number % _ONE_LEAVES_EARLY_IN == _ONE_LEAVES_EARLY_IN - 1:
            tab.follow(training, wait=False)
            return tab.errors
        aside = ("spectrum", "embeddings", "attention")[number % 3]
        for link in (training, f"messages?node={node}", aside, f"explain?node={node}"):
            time.sleep(reading_seconds)
            tab.follow(link)
        return tab.errors


def _megabytes(pid: int) -> tuple[float, float]:
    """Of the server and of its workers: what each process shares with no other."""
    server, workers = psutil.Process(pid), 0
    for child in server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            workers += child.memory_full_info().uss
    return server.memory_full_info().uss / 1e6, workers / 1e6


def _report(minutes: float, samples: list[_Sample], errors: list[str]) -> str:
    shown = [
        samples[row] for row in np.unique(np.linspace(0, len(samples) - 1, _ROWS + 1, dtype=int))
    ]
    rows = (
        (f"{one.minute:.0f}", f"{one.visitors}", f"{one.server_mb:.0f}", f"{one.workers_mb:.0f}")
        for one in shown
    )
    late = samples[len(samples) // 2 :]
    server, workers = np.polyfit(
        [one.minute for one in late], [(one.server_mb, one.workers_mb) for one in late], 1
    )[0]
    return "\n\n".join(
        [
            f"## Memory over {minutes:g} minutes",
            f"A new visitor arrives every {_ARRIVAL_SECONDS} s, trains one of {len(_MODELS)} "
            "models on the karate club with a seed of their own, opens Messages, one more page "
            f"and Explain, and leaves. One in {_ONE_LEAVES_EARLY_IN} leaves without waiting for "
            "the training. They speak Streamlit's protocol, with no browser. "
            f"`HOPSCOPE_IDLE_MINUTES` is {_IDLE_MINUTES}, so that desks leave memory within the "
            "run. Memory is each process's unique set size.",
            table(("Minute", "Visitors so far", "Server, MB", "Workers, MB"), rows),
            f"Over the second half, a fitted line gives {server:+.2f} MB a minute for the server "
            f"and {workers:+.2f} for the workers. Errors: {len(errors)}."
            + "".join(f" `{error}`" for error in sorted(set(errors))),
        ]
    )
