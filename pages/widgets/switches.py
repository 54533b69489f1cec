"""A row of buttons of which one is always chosen, and stays so across pages."""

from collections.abc import Sequence

import streamlit as st


def switch(label: str, options: Sequence[str], key: str, labelled: bool = False) -> str:
    """A choice that is no longer on offer falls back to the first."""
    kept = st.session_state.get(key)
    # The browser would hold on to a stale choice, so each set of options has its own widget.
    widget = f"{key}/{'/'.join(options)}"
    st.session_state[widget] = kept if kept in options else options[0]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if labelled:
            st.caption(label, width=42)
        return (
            st.segmented_control(
                label,
                options,
                required=True,
                key=widget,
                on_change=lambda: st.session_state.update({key: st.session_state[widget]}),
                label_visibility="collapsed",
                width="content" if labelled else "stretch",
                size="small" if labelled else "medium",
            )
            or options[0]
        )
