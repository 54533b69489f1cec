"""No data set is downloaded until the user has asked for it."""

import streamlit as st

from engine.graphs.datasets import Dataset

_AGREED = "downloads agreed to"


def download_agreed(dataset: Dataset, needed_by: str | None = None) -> bool:
    """Until it is, shows the button, and says what needs the data set."""
    agreed: set[str] = st.session_state.setdefault(_AGREED, set())
    if dataset.name in agreed:
        return True
    if needed_by is not None:
        st.markdown(f"{needed_by} shows **{dataset.title}**, which is not on this server yet.")
    st.button(
        f"Download {dataset.title}",
        type="primary",
        icon=":material/download:",
        on_click=agreed.add,
        args=(dataset.name,),
    )
    return False
