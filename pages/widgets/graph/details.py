"""The selected node's values, neighbours and prediction."""

import html

import numpy as np
import streamlit as st

from engine.figures.overview.facts import node_facts, row_facts
from engine.figures.predictions import say_prediction
from pages.widgets.graph.model import current_predictions
from pages.widgets.graph.surface import Surface, enter_node, holds_graph

_MOST_FACTS = 30
_LONGEST_TEXT = 300


def node_details(surface: Surface) -> None:
    """With no node selected, the values of the collection's graph that is on show."""
    graph, node_id = surface.graph, surface.selection.node
    if node_id is None:
        if surface.holder is None and graph.members is not None and graph.members.table.columns:
            _card(f"Graph {graph.members.ids[0]}", row_facts(graph.members.table, 0))
        return
    row = graph.node_row(node_id)
    title = f"{'Atom' if graph.molecular else 'Node'} {graph.display_names[row]}"
    _card(title, [*_predicted(surface, row), *node_facts(graph, node_id)])
    if holds_graph(graph, node_id):
        st.button("Look inside", on_click=enter_node, args=(node_id,), icon=":material/zoom_in:")


def _predicted(surface: Surface, row: int) -> list[tuple[str, str]]:
    desk = surface.desk
    predictions = None if surface.holder else current_predictions(desk)
    if predictions is None or predictions.task not in ("node", "cluster"):
        return []
    values = predictions.within(desk.graph, desk.member).take(np.array([row])).values[0]
    return [("predicted", say_prediction(predictions.objective, values))]


def _card(title: str, facts: list[tuple[str, str]]) -> None:
    if len(facts) > _MOST_FACTS:
        facts = [*facts[:_MOST_FACTS], ("…", f"{len(facts) - _MOST_FACTS:,} more")]
    rows = "".join(f"<dt>{_safe(heading)}</dt><dd>{_safe(text)}</dd>" for heading, text in facts)
    st.html(
        f'<section class="graph-facts"><strong>{_safe(title)}</strong><dl>{rows}</dl></section>'
    )


def _safe(text: str) -> str:
    return html.escape(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")
