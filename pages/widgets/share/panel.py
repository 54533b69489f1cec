"""What Share offers: a link to this very view, the script behind the run, and the run's file."""

from functools import partial

import streamlit as st

from engine.errors import UserError
from engine.graphs.writers.formats import file_stem
from engine.workspace import archive
from engine.workspace.desk import Desk
from engine.workspace.setups import Setup
from engine.workspace.setups.capture import is_rearranged, recipe_of, setup_of, with_copy
from engine.workspace.setups.script import GRAPH_FILE, script_for
from pages.widgets.assets import assets_address, loader
from pages.widgets.loading import wait_for_models
from pages.widgets.state import current_desk
from pages.widgets.switches import switch, unusual_views
from pages.widgets.text import plain

_link_box = st.components.v2.component("hopscope_link", js=loader("share"))
_download_button = partial(
    st.download_button, on_click="ignore", type="tertiary", icon=":material/download:"
)


def share_panel(page: str) -> None:
    wait_for_models()
    desk = current_desk()
    try:
        if switch("Share", ("Link", "Show the code"), "share/what") == "Link":
            _link(desk, setup_of(desk, page, unusual_views(page)))
        else:
            _code(desk)
    except UserError as error:
        st.info(plain(str(error)), icon=":material/info:")


def _link(desk: Desk, setup: Setup) -> None:
    if setup.source is None:
        st.caption(
            "This graph is your own, or edited. A link opens a copy of it and of your model, for "
            "anyone who has the link and can reach this server."
        )
        if st.button("Make a link", type="primary", icon=":material/link:"):
            _show(with_copy(desk, setup))
        _file(desk)
        return
    if is_rearranged(desk.graph):
        setup = with_copy(desk, setup)
    _show(setup)
    st.caption(
        "Opens this page with the same graph, model, seed, selection and step. "
        "The part from “?” onwards works on any Hopscope, and in a lesson."
    )


def _show(setup: Setup) -> None:
    _link_box(key="link", data={"query": setup.to_query(), "assets": assets_address()})


def _file(desk: Desk) -> None:
    work = desk.work
    _download(
        f"For another server, download the {'run' if desk.run else 'graph'}",
        work,
        file_stem(archive.describe(work).title) + archive.SUFFIX,
    )
    if (edited := desk.edited_graph) is not None:
        name = file_stem(f"{edited.name} edited") + archive.SUFFIX
        _download("The run is from before your edits: download the graph too", edited, name)


def _code(desk: Desk) -> None:
    if desk.run is None:
        raise UserError("Train a model, and the script that repeats it appears here.")
    script = script_for(desk.run)
    if desk.edited_graph is not None:
        st.caption("It repeats the training, on the graph as it was before your edits.")
    st.code(script, wrap_lines=True)
    with st.container(horizontal=True, gap="small"):
        _download_button("Download the script", script, "repeat.py", "text/x-python")
        if recipe_of(desk.run.graph) is None:
            _download(f"Download {GRAPH_FILE}, which it reads", desk.run.graph, GRAPH_FILE)


def _download(label: str, work: archive.Work, name: str) -> None:
    _download_button(label, partial(archive.to_bytes, work), name)
