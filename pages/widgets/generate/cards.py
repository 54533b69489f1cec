"""Rows of small pictures, and the way from one into the editor."""

from base64 import b64encode
from collections.abc import Callable, Sequence

import streamlit as st

from engine.figures.generation.cards import Card
from engine.graphs.record import Graph
from pages.widgets.graph.panels import Panel, go_to
from pages.widgets.shell import page
from pages.widgets.state import own_desk
from pages.widgets.text import plain

_MARKS = {True: " :green[✓ valid]", False: " :gray[✗ not valid]", None: ""}


def card_grid(
    name: str,
    titles: Sequence[str],
    cards: Sequence[Card],
    on_click: Callable[[int], None] | None = None,
    chosen: int | None = None,
) -> int | None:
    """Gives the place of the card that was just clicked. The style sheet lays them out."""
    clicked = None
    with st.container(key=f"generate-grid-{name}"):
        for place, (title, card) in enumerate(zip(titles, cards, strict=True)):
            picture = f"![](data:image/svg+xml;base64,{b64encode(card.picture.encode()).decode()})"
            if st.button(
                f"{picture} **{plain(title)}** · {card.size}{_MARKS[card.valid]}",
                key=f"generate/card/{name}/{place}",
                on_click=on_click,
                args=(place,),
                type="primary" if place == chosen else "secondary",
                disabled=name in ("waiting", "real"),
                width="stretch",
            ):
                clicked = place
    return clicked


def editor_button(graph: Graph) -> None:
    if st.button("Open in the editor", type="primary", icon=":material/edit:"):
        open_in_editor(graph)


def open_in_editor(graph: Graph) -> None:
    """It joins the saved work, where whatever it replaces on the desk already is."""
    own_desk().open_work(graph)
    go_to(Panel.DRAW)
    st.switch_page(page("graph", "Graph", default=True))
