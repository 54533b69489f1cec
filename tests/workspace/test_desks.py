"""Many visitors on one server: their bounds, and what a failure leaves of their work."""

import errno
import gc
import os
import signal
import time
import weakref
from contextlib import contextmanager

import pytest

from engine.errors import UserError
from engine.figures.scene import Selection
from engine.graphs.edits import AddEdge
from engine.workspace import archive, opening
from engine.workspace.desk import Desk
from engine.workspace.desks import Desks, desk_folder
from engine.workspace.jobs import TrainingRequest
from engine.workspace.limits import Limits
from tests.samples import random_graph
from tests.workspace.test_desk import settled

SHORT = TrainingRequest(seed=3, changes={"epochs": 3})
ENDLESS = TrainingRequest(changes={"epochs": 100_000, "patience": 0})
AT_ONCE = 1e-9


@pytest.fixture
def serve(workers, tmp_path, monkeypatch):
    """Starts, or restarts, a server's desks. Each first visit finds a small graph."""
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    monkeypatch.setattr(opening, "_offered", [random_graph()])
    return lambda **limits: Desks(lambda: workers, Limits(**limits))


@contextmanager
def full_disk():
    def no_space(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", no_space)
        yield


def saved_files(visitor):
    return {path: path.read_bytes() for path in desk_folder(visitor).rglob("*") if path.is_file()}


def report_pid_and_wait(report):
    report(os.getpid())
    time.sleep(120)


def test_a_scratch_desk_leaves_the_visitors_own_alone_and_keeps_little(serve):
    desks = serve()
    desks.of("ada")
    before, scratch = saved_files("ada"), desks.scratch("ada")
    for seed in range(4):
        scratch.open_graph(random_graph(seed), own=True)
    scratch.train(SHORT)
    assert len(settled(scratch).library.entries()) == 2
    assert saved_files("ada") == before
    assert serve().scratch("ada").run.settings.seed == 3
    assert desks.scratch("bob").is_new


def test_offered_work_is_listed_once_and_opened_once_a_server(serve, monkeypatch):
    serve().of("ada").open_graph(random_graph(nodes=9), own=False)
    assert serve().of("ada").graph.node_count == 9
    monkeypatch.setattr(opening, "_THIS_SERVER", b"the next")
    desk = serve().of("ada")
    assert (desk.graph.node_count, len(desk.library.entries())) == (24, 1)


def test_an_idle_desk_leaves_memory_and_comes_back_whole(serve):
    desks = serve(idle_minutes=AT_ONCE)
    desks.of("ada").edit(AddEdge("n1", "n23"))
    idle, own = weakref.ref(desks.of("ada")), weakref.ref(desks.of(None))
    held_by_a_tab = desks.of("bob")
    desks.tidy()
    gc.collect()
    assert idle() is None
    assert own() is not None
    assert desks.of("bob") is held_by_a_tab
    assert desks.of("ada").graph.edge_count == 37


def test_beyond_the_limit_the_longest_idle_desks_leave(serve):
    desks = serve(desks=2)
    known = [weakref.ref(desks.of(visitor)) for visitor in "abca"]
    desks.tidy()
    gc.collect()
    assert [one() is not None for one in known[:3]] == [True, False, True]


def test_training_is_saved_though_its_visitor_has_left(serve):
    desks = serve(idle_minutes=AT_ONCE)
    desks.of("ada").train(SHORT)
    desks.tidy()
    settled(desks.of("ada"))
    assert serve().of("ada").run.settings.seed == 3


def test_a_full_allowance_deletes_nothing_and_saves_once_there_is_room(serve):
    desks = serve(visitor_mb=0.5)
    desk = desks.of("ada")
    first = desk.bookmarks.graph_entry
    desk.open_graph(random_graph(nodes=9), own=True)
    before = saved_files("ada")
    desk.open_graph(random_graph(nodes=11), own=True)
    assert "0.5 MB" in desk.unsaved
    with pytest.raises(UserError, match="no room"):
        desk.shares.publish(desk.graph)
    assert saved_files("ada") == before
    assert desks.of("bob").unsaved is None
    desk.delete_entry(first)
    assert desk.unsaved is None
    assert serve().of("ada").graph.node_count == 11


def test_all_visitors_together_have_a_bound(serve):
    desks = serve(all_visitors_mb=0.5)
    *early, late = (desks.of(visitor).unsaved for visitor in "abc")
    assert early == [None, None]
    assert "storage for visitors is full" in late
    assert desks.of(None).unsaved is None


def test_a_full_disk_harms_nothing_and_the_next_job_still_runs(serve):
    desk = serve().of("ada")
    before = saved_files("ada")
    with full_disk():
        desk.edit(AddEdge("n1", "n23"))
        desk.select(Selection(("n5",)))
        desk.train(SHORT)
        assert settled(desk).run.graph.edge_count == 37
        assert "No space left" in desk.unsaved
    assert saved_files("ada") == before
    desk.save()
    again = serve().of("ada")
    assert (again.graph.edge_count, again.node, again.run.settings.seed) == (37, "n5", 3)


def test_the_graph_in_use_can_be_deleted_on_a_full_disk(serve):
    desk = serve().of("ada")
    with full_disk():
        desk.delete_entry(desk.bookmarks.graph_entry)
    assert desk.library.entries() == []
    desk.save()
    assert archive.same_content(serve().of("ada").graph, random_graph())


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_worker_killed_in_training_costs_only_that_training(serve, monkeypatch):
    desk = serve().of("ada")
    desk.train(SHORT)
    kept, before = settled(desk).run, saved_files("ada")
    start = desk.workers.start
    with monkeypatch.context() as patch:
        patch.setattr(desk.workers, "start", lambda *_: start(report_pid_and_wait))
        desk.train(ENDLESS)
    while (pid := desk.training.progress) is None:
        time.sleep(0.02)
    os.kill(pid, signal.SIGKILL)
    assert "work is kept" in settled(desk).training_error
    assert (desk.run, saved_files("ada")) == (kept, before)
    desk.train(TrainingRequest(seed=4, changes={"epochs": 3}))
    assert settled(desk).run.settings.seed == 4


def test_a_large_graph_keeps_fewer_undo_steps(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.workspace.desk._UNDO_NODES_AND_EDGES", 400)
    desk = Desk(tmp_path, workers=None)
    desk.open_graph(random_graph(), own=False)
    for seed in range(9):
        desk.replace_graph(random_graph(seed))
    assert len(desk.history.past) == 400 // (24 + 36 + 1)


@pytest.mark.parametrize("text", ["lots", "0", "-1", "nan", "inf"])
def test_a_bad_limit_is_named(monkeypatch, text):
    monkeypatch.setenv("HOPSCOPE_VISITOR_MB", text)
    with pytest.raises(UserError, match="HOPSCOPE_VISITOR_MB"):
        Limits.from_environment()
