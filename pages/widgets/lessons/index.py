"""All the lessons, as cards."""

import streamlit as st

from engine.lessons.catalogue import lessons
from engine.lessons.cover import cover
from pages.widgets.lessons import prose
from pages.widgets.lessons.address import open_step
from pages.widgets.lessons.sitting import Sitting, steps_seen
from pages.widgets.text import plain


def lesson_index() -> None:
    Sitting.end()
    entries, slots = lessons(), []
    with st.container(key="lesson-index"):
        for place, entry in enumerate(entries):
            with st.container(key=f"lesson-card-{place}", gap=None):
                slots.append(st.empty())
                st.button(
                    plain(f"{place + 1}. {entry.title}"),
                    key=f"lesson-open-{place}",
                    type="tertiary",
                    on_click=open_step,
                    args=(entry,),
                )
                prose.paragraphs([entry.summary], "summary")
                if marks := steps_seen(entry):
                    guessed = [mark for mark in marks.values() if mark is not None]
                    score = f"{sum(guessed)} of {len(guessed)} right" if guessed else "Begun"
                    prose.paragraphs([score], "score")
    st.caption(
        "Each lesson is a few steps: guess, try it in the app, and see what happened. Your own "
        "work is left as it is. To add a lesson, put a text file in the folder “lessons” in "
        "Hopscope’s home folder."
    )
    # The first visitor's pictures need their graphs laid out, so the words come first.
    for entry, slot in zip(entries, slots, strict=True):
        if entry.built_in:
            slot.image(cover(entry), width="stretch", alt="")
