"""Describes a desk as it is now, for a link."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.errors import UserError
from engine.figures.scene import Selection
from engine.graphs.record import Graph, Recipe
from engine.models.own import OWN_MODEL
from engine.training.run import Run
from engine.training.target import Target
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from engine.workspace.setups.graphs import absent_dataset, made
from engine.workspace.setups.setup import Setup

_MOST_SELECTED = 50


def setup_of(desk: Desk, page: str, views: Mapping[str, str]) -> Setup:
    """With no `source` unless the graph is built in and untouched; see `with_copy`."""
    run, marks = desk.run, desk.bookmarks
    request = shortest_request(run) if run else None
    is_portable = desk.edited_graph is None and recipe_of(desk.graph)
    nodes = [node for node in marks.selection.nodes if desk.shown.has_node(node)]
    explains = page == "explain"
    return Setup(
        page=page,
        source=desk.graph.recipe if is_portable else None,
        training=request if is_portable else None,
        member=desk.member if desk.graph.graph_count > 1 else None,
        selection=Selection(
            tuple(nodes[-_MOST_SELECTED:]), marks.selection.edges[-_MOST_SELECTED:]
        ),
        question=replace(marks.question, target=Target()) if explains and marks.question else None,
        beside=marks.methods_beside if explains else (),
        views=views,
    )


def with_copy(desk: Desk, setup: Setup) -> Setup:
    """Keep a copy of the desk's work on this server, for whoever has the link."""
    edited = None if desk.edited_graph is None else desk.shares.publish(desk.edited_graph)
    return replace(setup, copy=desk.shares.publish(desk.work), edited=edited)


def recipe_of(graph: Graph) -> Recipe | None:
    """What makes this very graph again on any Hopscope, if that is known without a download."""
    recipe = graph.recipe
    try:
        if recipe is None or absent_dataset(recipe):
            return None
        return recipe if same_content(graph, made(recipe)) else None
    except UserError:
        return None


def is_rearranged(graph: Graph) -> bool:
    """Whether nodes of a built-in graph were dragged."""
    usual = made(graph.recipe).positions if graph.recipe else None
    if graph.positions is None or usual is None:
        return graph.positions is not usual
    return not np.array_equal(graph.positions, usual, equal_nan=True)


def shortest_request(run: Run) -> TrainingRequest:
    """The request that repeats a run, with only the options that are off their defaults."""
    from engine.training.settings import choose_settings

    settings, whole = run.settings, TrainingRequest.to_repeat(run)
    if settings.model == OWN_MODEL:
        raise UserError("This model is your own. To share it, pass on the script that makes it.")
    changes: dict[str, str | float] = {}
    # One option can move another's default, so look again until nothing differs.
    for _ in settings.options:
        usual = choose_settings(run.graph, settings.model, settings.task, settings.seed, changes)
        differing = dict(settings.options.items() - usual.options.items())
        if not differing:
            return TrainingRequest(
                whole.model, whole.task, whole.seed, dict(sorted(changes.items()))
            )
        changes |= differing
    return whole
