"""Where two runs disagree: any two of the comparison's, or one of them and the current run."""

import numpy as np
import streamlit as st

from engine.figures.comparison import disagreement_scene, disagreements
from engine.figures.predictions import Predictions
from engine.figures.scene import Scene
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from pages.widgets.stage import member_picker
from pages.widgets.switches import choice
from pages.widgets.text import plain

_MOST_GRAPHS_NAMED = 12


def disagreement_panel(desk: Desk) -> Scene | None:
    runs = _comparable_runs(desk)
    if len(runs) < 2:
        return None
    left, right = st.columns(2)
    names = list(runs)
    with left:
        first = choice("Where does", names, "compare/first", help="Each model's run with seed 0.")
    with right:
        second = choice("disagree with", names, "compare/second", names[1])
    graph = desk.graph
    if graph.members and runs[first].task == "graph":
        rows = np.flatnonzero(disagreements(runs[first], runs[second]))
        named = ", ".join(graph.members.ids[row] for row in rows[:_MOST_GRAPHS_NAMED])
        more = " …" * (len(rows) > _MOST_GRAPHS_NAMED)
        st.caption(plain(f"They disagree on {len(rows):,} graphs{': ' * bool(named)}{named}{more}"))
    member_picker(desk)
    pair = (runs[first].within(graph, desk.member), runs[second].within(graph, desk.member))
    return disagreement_scene(desk.shown, (first, second), pair)


def _comparable_runs(desk: Desk) -> dict[str, Predictions]:
    """Clusters have no names that two runs share, so they cannot be laid side by side."""
    comparison = desk.comparison
    if comparison is None or not comparison.batch.finished() or comparison.task == "cluster":
        return {}
    if not same_content(comparison.graph, desk.graph):
        return {}
    runs = {
        result.name: Predictions(comparison.task, outcome.objective, outcome.predictions)
        for result in comparison.results
        for outcome in result.outcomes
        if outcome.predictions is not None
    }
    run = desk.run
    if run and comparison.shares_split_with(run) and same_content(run.graph, desk.graph):
        runs[f"current run ({run.settings.model})"] = Predictions(
            comparison.task, run.objective, run.predictions
        )
    return runs
