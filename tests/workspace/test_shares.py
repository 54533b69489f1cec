import numpy as np
import pytest

from engine.errors import UserError
from engine.graphs.edits import AddEdge
from engine.workspace import archive
from engine.workspace.desk import Desk
from engine.workspace.desks import desk_folder
from tests.samples import quick_run, random_graph


@pytest.fixture(scope="module")
def run():
    return quick_run(random_graph(), "gcn")


@pytest.fixture
def desk_of(tmp_path, monkeypatch):
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    return lambda visitor: Desk(desk_folder(visitor), workers=None)


@pytest.mark.parametrize("owner", [None, "ada"])
def test_a_share_is_stored_once_and_opens_for_another_visitor_after_a_restart(desk_of, run, owner):
    token = desk_of(owner).shares.publish(run)
    assert desk_of(owner).shares.publish(archive.load(archive.to_bytes(run))) == token
    assert [entry.id for entry in desk_of(owner).shares.entries()] == [token]
    np.testing.assert_array_equal(desk_of("bob").shares.fetch(token).predictions, run.predictions)
    assert desk_of("bob").shares.publish(run) != token


def test_only_its_owner_can_withdraw_a_share(desk_of, run):
    token = desk_of("ada").shares.publish(run.graph)
    desk_of("bob").shares.withdraw(token)
    assert desk_of("bob").shares.fetch(token).node_count == run.graph.node_count
    desk_of("ada").shares.withdraw(token)
    with pytest.raises(UserError, match="withdrawn"):
        desk_of("bob").shares.fetch(token)


@pytest.mark.parametrize("token", ["", "*", "?" * 32, "../desk/graph", "0" * 32])
def test_a_wrong_token_finds_nothing(desk_of, run, token):
    desk = desk_of("ada")
    desk.shares.publish(run)
    with pytest.raises(UserError, match="not on this server"):
        desk.shares.fetch(token)


def test_the_same_work_opened_twice_is_listed_once(desk_of, run):
    for work in (run, run.graph) * 2:
        desk_of("ada").open_work(archive.load(archive.to_bytes(work)))
    assert sorted(one.about.kind for one in desk_of("ada").library.entries()) == ["graph", "run"]


def test_opening_work_again_keeps_the_edits_to_its_first_copy(desk_of, run):
    desk, edges = desk_of("ada"), run.graph.edge_count
    desk.open_work(run.graph)
    desk.edit(AddEdge("n1", "n23"))
    desk.open_work(run.graph)
    desk.open_work(run.graph)
    saved = [desk.library.load(entry.id).edge_count for entry in desk.library.entries()]
    assert (desk.graph.edge_count, sorted(saved)) == (edges, [edges, edges + 1])
