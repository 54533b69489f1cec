"""File uploaders that keep their files while another tab or page is shown."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.widgets.text import plain

_KEPT = "graph/uploads"


def kept_uploader(label: str, key: str, help_text: str) -> UploadedFile | None:
    kept: dict[str, UploadedFile | None] = st.session_state.setdefault(_KEPT, {})
    file = kept.get(key)
    if file is not None and st.session_state.get(key) is None:
        # Streamlit empties an uploader that was out of sight, and it cannot be filled again.
        st.markdown(f":small[{label}]")
        with st.container(border=True, gap=None):
            st.markdown(f"**{plain(file.name)}**")
            st.button(
                "Remove",
                f"{key}/remove",
                on_click=lambda: kept.update({key: None}),
                type="tertiary",
                icon=":material/close:",
            )
        return file
    return st.file_uploader(
        label, key=key, help=help_text, on_change=lambda: kept.update({key: st.session_state[key]})
    )


def forget_uploads() -> None:
    st.session_state.pop(_KEPT, None)
