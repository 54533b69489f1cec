"""The Saved panel: the current graph's name and exports, and the library of earlier work."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.graphs.writers.formats import file_stem
from engine.workspace.allowance import MEGABYTE
from engine.workspace.archive import SUFFIX
from engine.workspace.desk import Desk
from engine.workspace.library import Entry
from pages.widgets.binding import bound
from pages.widgets.graph.exports import export_buttons
from pages.widgets.graph.panels import refusable
from pages.widgets.graph.surface import Surface, leave_node
from pages.widgets.text import plain
from pages.widgets.visitors import account_line

_PER_PAGE = 6
_NAME = "graph/name"
_DOOMED = "graph/to delete"
_UPLOADS = "graph/library uploads"
_FILTERS = {"All": ("graph", "run"), "Graphs": ("graph",), "Runs": ("run",)}
_LINKS = "Links"


def saved_panel(desk: Desk, picture: DeltaGenerator) -> None:
    with picture:
        Surface.of(desk).show()
    with st.container(gap="xsmall"):
        _name_field(desk)
        export_buttons(desk.graph)
    shared = desk.shares.entries()
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        chosen = st.segmented_control(
            "Saved work",
            [*_FILTERS, _LINKS] if shared else list(_FILTERS),
            default="All",
            required=True,
            label_visibility="collapsed",
        )
        _uploader(desk)
    if chosen == _LINKS:
        st.caption("The copies that your share links open. Withdrawing one ends its links.")
        _shelf(desk, shared, _shared_row)
    else:
        entries = [one for one in desk.library.entries() if one.about.kind in _FILTERS[chosen]]
        if not entries:
            st.caption("Nothing yet. What you draw, upload or train is saved here as you work.")
        _shelf(desk, entries, _row)
    if allowance := desk.library.allowance:
        used = allowance.used_bytes() / MEGABYTE
        st.caption(f"You use {used:,.1f} of your {allowance.megabytes:,g} MB on this server.")
    account_line()


def _shelf(desk: Desk, entries: list[Entry], row: Callable[[Desk, Entry], None]) -> None:
    pages, shelf = math.ceil(len(entries) / _PER_PAGE), st.container(gap="xsmall")
    page = st.pagination(pages, key=f"graph/saved page/{pages}") if pages > 1 else 1
    for entry in entries[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        with (
            shelf,
            st.container(
                key=f"graph-entry-{entry.id}",
                horizontal=True,
                vertical_alignment="center",
                wrap=False,
            ),
        ):
            row(desk, entry)


def _name_field(desk: Desk) -> None:
    @refusable
    def rename(typed: str) -> None:
        name, entry_id = typed.strip(), desk.bookmarks.graph_entry
        if not name:
            raise UserError("A name cannot be empty. Type one.")
        if entry_id is None:
            desk.replace_graph(replace(desk.graph, name=name))
        else:
            desk.rename_entry(entry_id, name)

    st.text_input("Name of this graph", **bound(_NAME, desk.graph.name, rename))


def _uploader(desk: Desk) -> None:
    # A new key empties the uploader.
    uploads = st.session_state.get(_UPLOADS, 0)
    key = f"{_UPLOADS}/{uploads}"

    @refusable
    def keep() -> None:
        st.session_state[_UPLOADS] = uploads + 1
        if file := st.session_state[key]:
            desk.library.upload(file.name, file.getvalue())

    with st.popover("Upload", type="tertiary", icon=":material/upload:"):
        st.file_uploader("A graph or run saved from Hopscope", SUFFIX, key=key, on_change=keep)


def _row(desk: Desk, entry: Entry) -> None:
    if st.session_state.get(_DOOMED) == entry.id:
        _confirmation(entry, "Delete", desk.delete_entry)
        return
    about = entry.about

    @refusable
    def reopen() -> None:
        desk.open_entry(entry.id)
        leave_node()

    _heading(entry)
    if entry.id in (desk.bookmarks.graph_entry, desk.bookmarks.run_entry):
        st.badge("in use", color="primary")
    else:
        st.button("Reopen", key=f"graph/reopen/{entry.id}", on_click=reopen, type="tertiary")
    with st.popover("More", type="tertiary", key=f"graph/more/{entry.id}"):
        rename = refusable(lambda title: desk.rename_entry(entry.id, title))
        st.text_input("Name", **bound(f"graph/rename/{entry.id}", about.title, rename))
        with st.container(horizontal=True):
            st.download_button(
                "Download",
                partial(desk.library.download, entry.id),
                file_stem(about.title) + SUFFIX,
                "application/octet-stream",
                key=f"graph/download/{entry.id}",
                on_click="ignore",
                icon=":material/download:",
            )
            st.button(
                "Delete…",
                key=f"graph/delete/{entry.id}",
                on_click=st.session_state.update,
                args=({_DOOMED: entry.id},),
                icon=":material/delete:",
            )


def _shared_row(desk: Desk, entry: Entry) -> None:
    if st.session_state.get(_DOOMED) == entry.id:
        _confirmation(entry, "Withdraw", desk.shares.withdraw)
        return
    _heading(entry)
    st.button(
        "Withdraw…",
        key=f"graph/withdraw/{entry.id}",
        on_click=st.session_state.update,
        args=({_DOOMED: entry.id},),
        type="tertiary",
    )


def _heading(entry: Entry) -> None:
    about = entry.about
    icon = ":material/hub:" if about.kind == "graph" else ":material/model_training:"
    detail = plain(f"{about.summary} · {entry.saved:%d %b %H:%M}")
    st.markdown(f"{icon} **{plain(about.title)}**  \n:small[:gray[{detail}]]", width="stretch")


def _confirmation(entry: Entry, verb: str, remove: Callable[[str], None]) -> None:
    def confirm() -> None:
        # The same work, saved again, gets the same id.
        st.session_state.pop(_DOOMED, None)
        remove(entry.id)

    st.markdown(f"{verb} **{plain(entry.about.title)}** for good?", width="stretch")
    st.button("Keep", on_click=st.session_state.pop, args=(_DOOMED, None))
    st.button(verb, on_click=confirm, type="primary")
