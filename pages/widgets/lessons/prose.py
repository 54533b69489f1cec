"""A lesson's text as HTML. All of it is escaped, so whatever a file holds stays text."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from engine.lessons.findings import Bar


def paragraphs(texts: Iterable[str], look: str = "") -> None:
    if body := "".join(f"<p>{escape(text)}</p>" for text in texts):
        _block(body, look)


def with_values(pieces_by_paragraph: Iterable[Sequence[str]]) -> None:
    """Every second piece is a computed value, and stands out."""

    def paragraph(pieces: Sequence[str]) -> str:
        marked = (
            f"<b>{escape(piece)}</b>" if place % 2 else escape(piece)
            for place, piece in enumerate(pieces)
        )
        return f"<p>{''.join(marked)}</p>"

    _block("".join(map(paragraph, pieces_by_paragraph)), "outcome")


def label(text: str) -> None:
    _block(escape(text), "label")


def answers(rows: Iterable[tuple[str, str, str]]) -> None:
    """Each row has a look, a heading and an answer."""
    body = "".join(
        f'<p class="{look}"><small>{escape(heading)}</small>{escape(text)}</p>'
        for look, heading, text in rows
    )
    if body:
        _block(body, "answers")


def bar_chart(title: str, bars: Iterable[Bar]) -> None:
    rows = "".join(
        f'<span>{escape(bar.label)}</span><i><u style="width: {bar.length:.1%}"></u></i>'
        f"<b>{escape(bar.text)}</b>"
        for bar in bars
    )
    _block(f"<small>{escape(title)}</small>{rows}", "bars")


def _block(body: str, look: str) -> None:
    st.html(f'<div class="lesson-text {look}">{body}</div>')
