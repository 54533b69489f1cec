"""Puts a case on a desk, tells when the reader has left it, and hands the result over."""

from dataclasses import replace

from engine.lessons.case import Case
from engine.training.run import Run
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.setups import set_up


def put_on(desk: Desk, case: Case, run: Run | None) -> None:
    """Nodes that the reader has dragged stay where they are, while the graph is the same."""
    with desk.lock:
        if has_departed(desk, case, run):
            graph = desk.graph if same_content(desk.graph, case.graph) else case.graph
            if run is None:
                desk.open_graph(graph, own=False)
            else:
                desk.open_work(replace(run, graph=graph))
        set_up(desk, replace(case.setup, training=None), desk.graph)


def has_departed(desk: Desk, case: Case, run: Run | None) -> bool:
    """Whether the desk has another graph or model than the one that was measured."""
    if desk.training is not None or not same_content(desk.graph, case.graph):
        return True
    if desk.applied is None or run is None:
        return desk.run is not run
    return desk.applied.is_edited or desk.applied.run.settings != run.settings


def carry_over(scratch: Desk, own: Desk) -> None:
    """Open the lesson's state on the user's desk. What was there stays in their saved work."""
    with scratch.lock:
        work, edited_graph, marks = scratch.work, scratch.edited_graph, scratch.bookmarks
    with own.lock:
        own.open_work(work, edited_graph)
        if marks.member is not None:
            own.show_member(marks.member)
        own.select(marks.selection)
        if marks.question is not None:
            own.ask(marks.question, marks.methods_beside)
