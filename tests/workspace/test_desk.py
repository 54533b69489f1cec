import time
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.edits import AddEdge, DeleteEdges, MoveNodes, RenameNode
from engine.graphs.record import Graph
from engine.training.target import Target
from engine.workspace.desk import Desk
from engine.workspace.desks import Desks
from engine.workspace.jobs import TrainingRequest
from tests.samples import quick_run, random_collection, random_graph


def settled(desk):
    deadline = time.monotonic() + 120
    while desk.training is not None and time.monotonic() < deadline:
        time.sleep(0.02)
    return desk


@pytest.fixture
def desk(tmp_path, workers):
    desk = Desk(tmp_path, workers)
    desk.open_entry(desk.library.save(quick_run(random_graph(), "gcn")))
    return desk


def test_a_restart_finds_graph_run_selection_and_layout(desk, tmp_path, workers):
    desk.edit(AddEdge("n1", "n23"))
    desk.move(MoveNodes(("n2",), ((40.0, 50.0),)))
    desk.select(Selection(("n5",)))
    again = Desk(tmp_path, workers)
    assert again.graph.edge_count == 37
    assert again.graph.positions[2].tolist() == [40, 50]
    assert again.node == "n5"
    np.testing.assert_allclose(again.applied.predictions, desk.applied.predictions)


def test_predictions_follow_an_edit_and_its_undo_but_not_a_drag(desk):
    before = desk.applied.predictions
    desk.move(MoveNodes(("n2",), ((4.0, 5.0),)))
    assert not desk.applied.is_edited
    desk.edit(DeleteEdges((5,)))
    assert not np.allclose(desk.applied.predictions, before)
    desk.undo()
    np.testing.assert_array_equal(desk.applied.predictions, before)


def test_the_work_has_the_dragged_layout_and_leaves_an_edit_apart(desk):
    desk.move(MoveNodes(("n2",), ((4.0, 5.0),)))
    assert (desk.work.graph.positions[2].tolist(), desk.edited_graph) == ([4, 5], None)
    desk.edit(DeleteEdges((5,)))
    assert (desk.work.graph.edge_count, desk.edited_graph.edge_count) == (36, 35)


def test_a_data_set_enters_the_library_only_once_it_is_edited(desk):
    desk.open_graph(random_graph(5), own=False)
    assert [entry.about.kind for entry in desk.library.entries()] == ["run"]
    desk.edit(AddEdge("n1", "n23"))
    desk.edit(AddEdge("n2", "n23"))
    assert sorted(entry.about.kind for entry in desk.library.entries()) == ["graph", "run"]


def test_a_diverging_run_names_its_cause_and_keeps_the_old_run(desk):
    kept = desk.run
    desk.train(TrainingRequest(changes={"learning_rate": 1000}))
    assert "learning rate" in settled(desk).training_error
    assert desk.run is kept


def test_an_explanation_is_reused_until_the_graph_changes(desk):
    question = Question(Target("n3"), "integrated-gradients")
    job = desk.inquiry.explain(question)
    assert "n3" in job.result().node_ids
    assert desk.inquiry.explain(question) is job
    desk.edit(DeleteEdges((5,)))
    assert desk.inquiry.explain(question) is not job


def test_a_drag_in_one_member_of_a_collection_is_kept(desk):
    desk.open_graph(random_collection(), own=True)
    desk.show_member("g3")
    desk.move(MoveNodes(("1",), ((9.0, 8.0),)))
    desk.show_member("g4")
    desk.show_member("g3")
    assert desk.shown.positions[1].tolist() == [9, 8]


def test_saved_work_is_renamed_downloaded_uploaded_and_deleted(desk):
    library, entry = desk.library, desk.bookmarks.run_entry
    desk.rename_entry(entry, "=1+1")
    copy = library.upload("copy.hopscope", library.download(entry))
    desk.delete_entry(entry)
    assert [(one.id, one.about.title) for one in library.entries()] == [(copy, "=1+1")]
    assert desk.run is None


def test_one_visitor_cannot_list_or_open_anothers_work(workers):
    desks = Desks(lambda: workers)
    first, second = settled(desks.of("first secret")), settled(desks.of("second secret"))
    assert first.run.graph.dataset == "karate"
    first.edit(AddEdge("4", "33"))
    entry = first.bookmarks.graph_entry
    assert entry not in [one.id for one in second.library.entries()]
    for entry_id in (entry, f"../{entry}"):
        with pytest.raises(UserError, match="not in your library"):
            second.open_entry(entry_id)


def test_undo_and_redo_of_a_branch_leave_each_saved_entry_with_its_own_graph(desk):
    def saved_edges():
        works = (desk.library.load(one.id) for one in desk.library.entries())
        return sorted(work.edge_count for work in works if isinstance(work, Graph))

    desk.open_graph(random_graph(), own=True)
    desk.branch(DeleteEdges((1, 2, 3)).apply(desk.graph))
    for step, expected in [
        (desk.undo, [33, 36]),
        (desk.redo, [33, 36]),
        (lambda: desk.edit(DeleteEdges((5,))), [32, 36]),
        (desk.undo, [33, 36]),
        (desk.undo, [33, 36]),
        (lambda: desk.edit(DeleteEdges((5,))), [33, 35]),
        (desk.undo, [33, 36]),
    ]:
        step()
        assert saved_edges() == expected


def test_the_selection_follows_a_rename_and_its_undo(desk):
    desk.select(Selection(("n5",)))
    desk.edit(RenameNode("n5", "Ada"))
    assert desk.node == "Ada"
    desk.undo()
    assert desk.node == "n5"


def graph_titles(desk):
    return sorted(one.about.title for one in desk.library.entries() if one.about.kind == "graph")


def test_undoing_a_branch_respects_a_rename_and_a_deletion_of_the_original(desk):
    desk.open_graph(random_graph(), own=True)
    original = desk.bookmarks.graph_entry
    desk.branch(replace(desk.graph, name="Copy"))
    desk.rename_entry(original, "Mine")
    desk.undo()
    assert graph_titles(desk) == ["Copy", "Mine"]
    desk.redo()
    desk.delete_entry(original)
    desk.undo()
    assert graph_titles(desk) == ["Copy"]


def test_an_edited_copy_joins_the_library_once_however_often_it_is_opened(desk):
    run, edited = desk.run, DeleteEdges((5,)).apply(desk.graph)
    for _ in range(3):
        desk.open_work(run, edited)
    assert (len(graph_titles(desk)), desk.edited_graph.edge_count) == (1, 35)
