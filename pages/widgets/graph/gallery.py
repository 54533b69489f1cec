"""The Gallery panel: a collection's graphs, a page at a time."""

import math

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.overview.gallery import Card, Gallery
from engine.figures.overview.thumbnail import thumbnail
from engine.graphs.record import Graph
from engine.workspace.desk import Desk
from pages.widgets.graph.memory import remembered
from pages.widgets.graph.model import current_predictions, model_strip
from pages.widgets.graph.surface import Surface
from pages.widgets.text import plain

_ACROSS, _PER_PAGE = 3, 9


def gallery_panel(desk: Desk, picture: DeltaGenerator) -> None:
    with picture:
        Surface.of(desk).show()
    members, predictions = desk.graph.members, current_predictions(desk)
    assert members is not None
    with st.container():
        if desk.training or desk.applied is None or desk.training_error:
            model_strip(desk)
    gallery = Gallery(members, predictions if predictions and predictions.task == "graph" else None)
    shelves = gallery.shelves()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        shelf = st.selectbox("Show", list(shelves), key="graph/shelf", label_visibility="collapsed")
        rows = shelves[shelf]
        pages = math.ceil(len(rows) / _PER_PAGE)
        shown = int((rows == desk.graph.member_row(desk.member or "")).argmax())
        key = f"graph/page/{shelf}/{pages}"
        page = st.pagination(pages, default=shown // _PER_PAGE + 1, max_visible_pages=5, key=key)
    cards = gallery.cards(rows[(page - 1) * _PER_PAGE : page * _PER_PAGE])
    with st.container(gap="xsmall"):
        for place, card in enumerate(cards):
            if place % _ACROSS == 0:
                columns = st.columns(_ACROSS, gap="xsmall")
            with columns[place % _ACROSS]:
                _card(desk, card, place)


def _card(desk: Desk, card: Card, place: int) -> None:
    """The style sheet stretches the button over the whole card."""
    state = "shown" if card.id == desk.member else "other"
    lines = [" · ".join(filter(None, [f"**{plain(card.id)}**", plain(card.truth)]))]
    if card.prediction:
        mark = ":red[✗ {}]" if card.is_wrong else ":gray[→ {}]"
        lines.append(mark.format(plain(card.prediction)))
    with st.container(key=f"graph-card-{state}-{place}", gap=None):
        picture = remembered(_member_thumbnail, desk.graph, card.id)
        st.image(picture, width="stretch", alt=f"Graph {card.id}")
        st.button(
            "  \n".join(lines),
            key=f"graph/show/{place}",
            on_click=desk.show_member,
            args=(card.id,),
            type="tertiary",
            width="stretch",
        )


def _member_thumbnail(graph: Graph, graph_id: str) -> str:
    return thumbnail(graph.member(graph_id))
