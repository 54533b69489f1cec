"""Brings a desk into the state that a link describes."""

from contextlib import suppress
from dataclasses import asdict, replace

from engine.errors import UserError
from engine.explain.result import Question
from engine.graphs.record import Graph
from engine.training.run import Settings
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from engine.workspace.setups.graphs import made
from engine.workspace.setups.setup import Setup
from engine.workspace.subject import selected_target


def graph_of(setup: Setup) -> Graph | None:
    """The graph that the setup spells out, if it does."""
    return None if setup.source is None else made(setup.source, setup.transform)


def open_copy(desk: Desk, setup: Setup) -> bool:
    """Whether the setup's copy is on this server. If it is, the desk now has it."""
    if setup.copy is None:
        return False
    try:
        work = desk.shares.fetch(setup.copy)
        edited = setup.edited and desk.shares.fetch(setup.edited)
    except UserError:
        if setup.source is None:
            raise
        return False
    desk.open_work(work, edited if isinstance(edited, Graph) else None)
    return True


def set_up(desk: Desk, setup: Setup, graph: Graph | None = None) -> None:
    """Training starts only if the desk lacks that very run, and has not ended on return.

    A `graph` stands in for the setup's own. A setup that is refused changes nothing.
    """
    graph = graph or graph_of(setup) or desk.graph
    settings = _settings(graph, setup.training) if setup.training else None
    question = setup.question and _checked_question(setup.question, setup.beside)
    _check_selection(graph, setup)
    with desk.lock:
        if not same_content(graph, desk.graph):
            desk.open_graph(graph, own=False)
        if settings is not None and not _has_run(desk, settings):
            desk.train(
                TrainingRequest(settings.model, settings.task, settings.seed, settings.options)
            )
        if graph.members is not None:
            desk.show_member(setup.member or graph.members.ids[0])
        desk.select(setup.selection)
        if question is not None:
            settings = settings or (desk.run.settings if desk.run else None)
            task = settings.task if settings else "node"
            desk.ask(replace(question, target=selected_target(desk, task)), setup.beside)


def _settings(graph: Graph, request: TrainingRequest) -> Settings:
    from engine.training.settings import choose_settings

    return choose_settings(graph, request.model, request.task, request.seed, request.changes)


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


def _has_run(desk: Desk, wanted: Settings) -> bool:
    """Or will have it, once the training that is under way ends."""
    if desk.training is not None:
        with suppress(UserError):
            if desk.training_graph is desk.graph and _settings(desk.graph, desk.request) == wanted:
                return True
        desk.cancel_training()
    applied = desk.applied
    return applied is not None and not applied.is_edited and applied.run.settings == wanted
