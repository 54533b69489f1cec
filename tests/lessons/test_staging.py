"""A step on the scratch desk, the way from there to the user's own, and sharing its findings."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from engine.graphs.edits import DeleteEdges
from engine.lessons.findings import measure_step
from engine.lessons.notebook import Notebook
from engine.lessons.staging import carry_over, has_departed, put_on
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.workers import Job
from tests.samples import random_graph

LESSON = """
## One
show: data=karate&model=gcn&model.epochs=2&node=8
case: Shallow |
case: Deep | model.depth=3
## Two
show: page=messages&data=karate&model.epochs=2&model=gcn
"""


@pytest.fixture
def staged(steps_of, tmp_path):
    step = steps_of(LESSON)[0]
    runs = measure_step(step).runs
    desk = Desk(tmp_path / "scratch", workers=None, is_scratch=True)
    return desk, [(case, runs[case.run_key]) for case in step.cases]


def cut_an_edge(desk):
    desk.edit(DeleteEdges((int(desk.graph.edge_ids[0]),)))


def test_an_edit_or_another_model_is_a_departure_until_put_back(staged):
    desk, (shallow, deep) = staged
    put_on(desk, *shallow)
    assert (has_departed(desk, *shallow), has_departed(desk, *deep)) == (False, True)
    cut_an_edge(desk)
    assert has_departed(desk, *shallow)
    put_on(desk, *shallow)
    assert (has_departed(desk, *shallow), desk.graph.edge_count) == (False, 78)


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_state_is_carried_over_and_the_users_graph_stays_saved(staged, tmp_path, is_edited):
    scratch, (shallow, _) = staged
    own = Desk(tmp_path / "own", workers=None)
    own.open_graph(mine := random_graph(), own=True)
    entry = own.bookmarks.graph_entry
    put_on(scratch, *shallow)
    if is_edited:
        cut_an_edge(scratch)
    carry_over(scratch, own)
    assert (own.node, own.applied.is_edited) == ("8", is_edited)
    assert own.applied.predictions == pytest.approx(scratch.applied.predictions)
    assert same_content(own.library.load(entry), mine)


def test_a_class_measures_a_step_once_and_one_readers_cancel_is_their_own(steps_of):
    first, second = steps_of(LESSON)
    asked = []

    def start(_function, *arguments):
        asked.append(arguments)
        return Job(Future(), None)

    notebook, lane = Notebook(), SimpleNamespace(start=start)
    leaver, quick, slow = (notebook.ask(first, lane) for _ in range(3))
    leaver.cancel()
    assert not slow.finished()
    quick.future.set_result(findings := measure_step(first))
    assert slow.result() is notebook.ask(first, lane).result() is findings
    assert len(asked) == 3

    notebook.ask(second, lane)
    shared = findings.runs[first.cases[0].run_key]
    assert list(measure_step(*asked[-1]).runs.values()) == [shared]
