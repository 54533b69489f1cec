"""The page's address says which step is open: /lessons?lesson=NAME&at=N."""

import streamlit as st

from engine.errors import UserError
from engine.lessons.catalogue import Entry, lessons


def addressed_lesson() -> Entry | None:
    if not (name := st.query_params.get("lesson")):
        return None
    for entry in lessons():
        if entry.name == name.lower():
            return entry
    raise UserError(f"There is no lesson '{name[:40]}' on this server. Choose one of these.")


def addressed_step(count: int) -> int:
    """From 0."""
    numbers = [str(index + 1) for index in range(count)]
    if (number := st.query_params.get("at", "1")) not in numbers:
        raise UserError(f"This lesson has steps 1 to {count}, and no step '{number[:40]}'.")
    return numbers.index(number)


def open_step(entry: Entry, index: int = 0) -> None:
    st.query_params.from_dict({"lesson": entry.name, "at": str(index + 1)})


def open_index() -> None:
    st.query_params.clear()
