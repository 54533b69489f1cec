"""Choosing one of the built-in data sets."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.graphs.datasets import DATASETS, Dataset
from engine.options import Value
from engine.workspace.candidates import Candidate, dataset_job
from engine.workspace.desk import Desk
from pages.widgets.downloads import download_agreed
from pages.widgets.forms import option_widgets
from pages.widgets.graph.credit import show_credit
from pages.widgets.graph.preview import offer, prepare
from pages.widgets.text import plain

_CHOSEN = "graph/dataset"
_SHELVES = {"Built in": False, "Downloaded on first use": True}


def dataset_chooser(desk: Desk, picture: DeltaGenerator) -> None:
    name = st.session_state.get(_CHOSEN)
    for title, downloads in _SHELVES.items():
        _shelf(title, [one for one in DATASETS if one.downloads == downloads], name)
    candidate = None
    if name is None:
        st.caption("Choose one to preview it. Your current work stays until you open another.")
    else:
        candidate = _loaded(desk, DATASETS[name])
    offer(desk, picture, candidate, own=False)


def _shelf(title: str, datasets: list[Dataset], chosen: str | None) -> None:
    key, names = f"graph/shelf/{title}", [dataset.name for dataset in datasets]
    st.session_state[key] = chosen if chosen in names else None
    st.pills(
        title,
        names,
        format_func=lambda name: DATASETS[name].title,
        key=key,
        on_change=lambda: st.session_state.update({_CHOSEN: st.session_state[key]}),
    )


def _loaded(desk: Desk, dataset: Dataset) -> Candidate | None:
    with st.container(gap="xsmall"):
        st.markdown(plain(dataset.summary))
        show_credit(dataset.source)
    changes = _options(dataset)
    absent = dataset.files is not None and dataset.files.find() is None
    if absent and not download_agreed(dataset):
        return None
    label = f"{'Downloading' if absent else 'Loading'} {dataset.title}…"
    recipe = ("data set", dataset.name, *changes.items())
    return prepare(desk, recipe, label, dataset_job, dataset.name, changes)


def _options(dataset: Dataset) -> dict[str, Value]:
    specs = dataset.options.specs().values()
    if not specs:
        return {}
    with st.expander("Options", type="compact"):
        return option_widgets(specs, vars(dataset.options), f"graph/options/{dataset.name}")
