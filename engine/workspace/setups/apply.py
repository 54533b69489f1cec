"""Brings a desk into the state that a link describes."""

from dataclasses import asdict, replace

from engine.errors import UserError
from engine.explain.result import Question
from engine.graphs.record import Graph
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from engine.workspace.setups.graphs import made
from engine.workspace.setups.setup import Setup
from engine.workspace.subject import selected_target


def graph_of(setup: Setup) -> Graph | None:
    """The graph that the setup spells out, if it does."""
    return None if setup.source is None else made(setup.source, setup.transform)


def set_up(desk: Desk, setup: Setup, graph: Graph | None = None) -> None:
    """Training starts only if the desk lacks that very run, and has not ended on return.

    A `graph` stands in for the setup's own. A setup that is refused changes nothing.
    """
    graph = graph or graph_of(setup) or desk.graph
    task = _checked_task(graph, setup)
    question = setup.question and _checked_question(setup.question, setup.beside)
    _check_selection(graph, setup)
    with desk.lock:
        if not same_content(graph, desk.graph):
            desk.open_graph(graph, own=False)
        if setup.training is not None and not _has_run(desk, setup.training):
            desk.train(setup.training)
        if graph.members is not None:
            desk.show_member(setup.member or graph.members.ids[0])
        desk.select(setup.selection)
        if question is not None:
            task = task or (desk.run.settings.task if desk.run else "node")
            desk.ask(replace(question, target=selected_target(desk, task)), setup.beside)


def _checked_task(graph: Graph, setup: Setup) -> str | None:
    from engine.training.settings import choose_settings

    if (wanted := setup.training) is None:
        return None
    return choose_settings(graph, wanted.model, wanted.task, wanted.seed, wanted.changes).task


def _checked_question(question: Question, beside: tuple[str, ...]) -> Question:
    from engine.explain.declaration import EXPLAINERS

    explainer = EXPLAINERS[question.method]
    for name in beside:
        if name != EXPLAINERS[name].name:
            raise UserError(f"Write the method '{name}' in small letters.")
    given = dict(question.options)
    parsed = asdict(explainer.options().updated(given))
    options = tuple((name, parsed[name]) for name in given)
    return replace(question, method=explainer.name, options=options)


def _check_selection(graph: Graph, setup: Setup) -> None:
    if setup.member is not None or graph.graph_count > 1:
        graph = graph.member(setup.member or (graph.members.ids[0] if graph.members else ""))
    for node in setup.selection.nodes:
        graph.node_row(node)


def _has_run(desk: Desk, wanted: TrainingRequest) -> bool:
    from engine.training.settings import choose_settings

    if desk.training is not None:
        if desk.request == wanted:
            return True
        desk.cancel_training()
    if desk.applied is None or desk.applied.is_edited:
        return False
    settings = choose_settings(desk.graph, wanted.model, wanted.task, wanted.seed, wanted.changes)
    return desk.applied.run.settings == settings
