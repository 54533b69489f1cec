"""A real scheduler and two workers on 127.0.0.1. The tests run in order, and wear it down."""

import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from engine.errors import UserError
from engine.graphs.datasets import load_dataset
from engine.training.compare import plan
from engine.workspace import archive
from engine.workspace.batch import Batch
from engine.workspace.cluster import Cluster
from engine.workspace.comparison import Comparison
from tests.samples import quick_run

PATIENCE = 120
ROOT = Path(__file__).resolve().parents[2]
LOCAL_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def be_a_worker(words):
    from distributed.cli.dask_worker import main

    main(words)


@pytest.fixture(scope="module")
def dask(tmp_path_factory, workers):
    """One worker starts cold. The other is forked as local ones are, with torch imported."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    shared = [*LOCAL_ONLY, "--scheduler-file", str(card)]
    for_workers = ["--no-nanny", "--nthreads", "3", "--local-directory", str(folder), *shared]

    with ExitStack() as running:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words]
            env = os.environ | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(folder)}
            log = running.enter_context((folder / "log").open("ab"))
            process = running.enter_context(
                subprocess.Popen(command, env=env, stdout=log, stderr=log)
            )
            running.callback(process.kill)
            return process

        scheduler, cold = start("scheduler", "--port", "0", *shared), start("worker", *for_workers)
        workers.submit(os.getpid).result()  # The fork server is up.
        warm = multiprocessing.get_context("forkserver").Process(
            target=be_a_worker, args=[for_workers]
        )
        warm.start()
        running.callback(warm.kill)
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=[cold, warm])


def test_a_sweep_equals_the_local_one_though_each_worker_has_threads(ask, dask):
    words = ("compare", "karate", "--model", "gcn", "--seeds", 2, "--epochs", 15)
    words += ("--sweep", "depth=1,3")
    assert ask(*words, "--cluster", dask.address) == ask(*words)


def test_the_leaderboard_equals_the_local_one(ask, dask, tmp_path):
    archive.save(quick_run(load_dataset("karate"), "gcn"), path := tmp_path / "run.hopscope")
    words = ("leaderboard", path, "--method", "saliency", "--method", "random", "--targets", 12)
    local, remote = (
        [row | {"seconds": 0} for row in ask(*words, *more)["leaderboard"]]
        for more in ((), ("--cluster", dask.address))
    )
    assert remote == local
    assert [row["targets"] for row in remote] == [12] * 3


def test_a_jobs_own_message_reaches_the_user(hopscope, dask):
    words = ("compare", "karate", "--model", "gcn", "--seeds", 1, "--learning-rate", 1000)
    refused = hopscope(*words, "--cluster", dask.address)
    assert refused.status == 2
    assert "learning rate" in refused.err


def test_another_version_on_the_cluster_is_refused(dask, monkeypatch):
    older = SimpleNamespace(version="0.0.0")
    monkeypatch.setattr("importlib.metadata.distribution", lambda _name: older)
    with pytest.raises(UserError, match=r"0\.0\.0 is not installed on .*the scheduler"):
        Cluster(dask.address)


def test_killing_a_worker_midway_changes_no_digit(dask, workers):
    graph = load_dataset("karate")
    trials = plan(graph, ["gcn"], 6, changes={"epochs": 20, "patience": 0})
    with closing(Cluster(dask.address)) as cluster:
        remote = Comparison(cluster, graph, trials, device="cpu")
        wait_until(lambda: remote.batch.progress > 0)
        dask.workers[0].kill()
        assert remote.batch.progress < 1
        assert remote.batch.finished(PATIENCE)
    local = Comparison(workers, graph, trials, device="cpu")
    assert local.batch.finished(PATIENCE)
    there, here = (
        [(one.test, one.validation, repr(one.predictions)) for one in comparison.batch.results]
        for comparison in (remote, local)
    )
    assert there == here


@pytest.mark.parametrize(
    ("lost", "message"), [("worker", "no worker"), ("scheduler", "stopped answering")]
)
def test_a_cluster_that_is_lost_ends_the_batch_with_its_reason(dask, monkeypatch, lost, message):
    monkeypatch.setattr("engine.workspace.cluster.CONNECT_SECONDS", 2)
    if lost == "worker":
        monkeypatch.setattr("engine.workspace.cluster.WORKERLESS_SECONDS", 0.5)
    else:
        monkeypatch.setattr(Cluster, "_checked_workers", lambda _: 1)
    with closing(Cluster(dask.address)) as cluster:
        batch = Batch(cluster, time.sleep, [(PATIENCE,)])
        for process in dask.workers if lost == "worker" else [dask.scheduler]:
            process.kill()
        assert batch.finished(PATIENCE)
    assert message in str(batch.error)


def test_an_address_that_does_not_answer_is_named(hopscope, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("engine.workspace.cluster.CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        for given, message in ((address, "No Dask scheduler answers"), ("", "has no port")):
            refused = hopscope("compare", "karate", "--model", "gcn", "--cluster", given)
            assert refused.status == 2
            assert message in refused.err


def test_without_dask_the_message_says_what_to_install(hopscope, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refused = hopscope("compare", "karate", "--model", "gcn", "--cluster", "")
    assert refused.status == 2
    assert "hopscope[cluster]" in refused.err
