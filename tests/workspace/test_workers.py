import os
import re
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from engine.errors import UserError
from engine.training.compare import Sweep, plan
from engine.training.settings import choose_settings
from engine.training.train import train
from engine.workspace.batch import Batch
from engine.workspace.comparison import Comparison
from engine.workspace.jobs import TrainingRequest, train_job
from engine.workspace.workers import Workers, readable_result
from tests.samples import random_graph

PATIENCE = 120
SHORT = {"epochs": 5}


def test_a_seed_fixes_the_result_whatever_runs_beside_it(workers):
    graph = random_graph()
    requests = [TrainingRequest(seed=seed, changes=SHORT, device="cpu") for seed in (1, 2, 1, 1)]
    runs = [job.result() for job in [workers.start(train_job, graph, one) for one in requests]]
    alone = train(graph, choose_settings(graph, "gcn", seed=1, changes=SHORT), "cpu")
    same = [np.array_equal(run.predictions, alone.predictions) for run in runs]
    assert same == [True, False, True, True]


def test_cancelling_running_jobs_frees_their_workers(workers):
    endless = TrainingRequest(changes={"epochs": 100_000, "patience": 0})
    jobs = [workers.start(train_job, random_graph(), endless) for _ in range(workers.count)]
    deadline = time.monotonic() + PATIENCE
    while not all(job.progress for job in jobs) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert all(job.progress.history for job in jobs)
    for job in jobs:
        job.cancel()
    assert workers.submit(abs, -3).result(PATIENCE) == 3
    with pytest.raises(UserError, match="cancelled"):
        jobs[0].result()


def doubled_here(content):
    return os.getpid(), content * 2


def test_an_idle_worker_lets_go_of_its_last_job():
    size = 100_000_000
    with closing(Workers(1)) as workers:
        worker = psutil.Process(workers.submit(doubled_here, b"").result(PATIENCE)[0])
        before = worker.memory_info().rss
        assert len(workers.submit(doubled_here, b"x" * size).result(PATIENCE)[1]) == 2 * size
        deadline = time.monotonic() + 10
        while worker.memory_info().rss > before + size / 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        assert worker.memory_info().rss <= before + size / 2


def test_a_dead_worker_fails_its_own_job_alone(workers):
    survivor, victim = workers.submit(time.sleep, 0.5), workers.submit(os._exit, 9)
    with pytest.raises(UserError, match="work is kept"):
        readable_result(victim)
    assert survivor.exception(PATIENCE) is None
    assert workers.submit(abs, -3).result(PATIENCE) == 3


def test_the_next_job_runs_after_a_worker_is_killed_while_idle(workers):
    idle = psutil.Process(workers.submit(os.getpid).result(PATIENCE))
    idle.kill()
    idle.wait(PATIENCE)
    jobs = [workers.submit(abs, -number) for number in range(8)]
    assert [job.result(PATIENCE) for job in jobs] == list(range(8))


def test_a_job_that_its_pool_has_lost_runs_again(workers):
    workers.submit(abs, 0).result(PATIENCE)
    processes, job = workers._processes, workers.submit(time.sleep, 0.5)
    processes._dispatcher.submit(lambda: processes._pool.stop()).result(PATIENCE)
    assert job.exception(PATIENCE) is None


def test_a_batch_keeps_its_order_and_stops_at_a_failure(workers):
    batch = Batch(workers, abs, [(-number,) for number in range(1, 8)])
    assert batch.finished(PATIENCE)
    assert batch.results == list(range(1, 8))
    failing = Batch(workers, abs, [("text",)] + [(1,)] * 500)
    assert failing.finished(PATIENCE)
    assert "TypeError" in str(failing.error)
    assert failing.progress < 1


def test_a_comparison_equals_the_same_runs_made_one_by_one(workers):
    graph = random_graph(nodes=40)
    trials = plan(graph, ["gcn"], 2, changes=SHORT, sweep=Sweep("depth", ("1", "3")))
    comparison = Comparison(workers, graph, trials, "depth", "cpu")
    assert comparison.batch.finished(PATIENCE)
    assert [result.name for result in comparison.results] == ["gcn (1)", "gcn (3)", "mlp"]
    settings = (choose_settings(graph, "gcn", None, seed, SHORT | {"depth": 3}) for seed in (0, 1))
    expected = [train(graph, one, "cpu").test["accuracy"] for one in settings]
    assert comparison.results[1].scores == expected
    assert comparison.results[1].std == pytest.approx(abs(expected[0] - expected[1]) / 2**0.5)


def test_all_models_of_a_comparison_share_one_split():
    trials = plan(random_graph(), ["gcn", "gat"], 1, changes={"split_seed": 7, "heads": 2})
    assert [trial.settings.options["split_seed"] for trial in trials] == [7, 7, 7]
    with pytest.raises(UserError, match="option 'heads'"):
        plan(random_graph(), ["gcn"], 1, changes={"heads": 2})


def test_a_new_worker_has_loaded_torch_but_not_scikit_learn_and_gives_way_to_clicks():
    with closing(Workers(1)) as fresh:
        loaded = fresh.submit(eval, "list(__import__('sys').modules)").result(PATIENCE)
        worker = psutil.Process(fresh.submit(os.getpid).result(PATIENCE))
        assert worker.nice() != psutil.Process().nice()
    assert ("torch" in loaded, "sklearn" in loaded) == (True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads GNU OpenMP's own report")
def test_a_workers_threads_do_not_spin(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_ENV", "VERBOSE")
    command = [sys.executable, "-c", "import engine.workspace.worker_start"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", report)) == {"0"}
