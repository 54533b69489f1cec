"""What the Attention page shows while the desk has no model with attention."""

from dataclasses import replace

import streamlit as st

from engine.models.declaration import ARCHITECTURES
from engine.training.options import DataOptions
from engine.workspace.candidates import first_training
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from pages.widgets.jobs import training_progress
from pages.widgets.text import plain


def offer_gat(desk: Desk) -> None:
    run = desk.run
    title = run and ARCHITECTURES[run.settings.model].title
    st.subheader(f"{title} has no attention" if title else "No model yet", anchor=False)
    st.write(
        "A graph attention network (GAT) learns how much each node should heed each neighbour."
    )
    st.latex(ARCHITECTURES["gat"].rule)
    if desk.training is not None:
        training_progress(desk)
        st.button("Cancel", on_click=desk.cancel_training)
        return
    if desk.training_error:
        st.error(plain(desk.training_error), icon=":material/error:")
    st.button("Train a GAT", type="primary", on_click=desk.train, args=(_request(desk),))
    st.caption(
        "The graph, its layout and your selection stay as they are."
        + " The present run stays among your saved work." * (run is not None)
    )


def _request(desk: Desk) -> TrainingRequest:
    """The same task, seed and split as the present run, so that the two can be compared."""
    if desk.run is None:
        return replace(first_training(desk.graph) or TrainingRequest(), model="gat")
    settings = desk.run.settings
    split = {name: settings.options[name] for name in DataOptions.specs()}
    return TrainingRequest("gat", settings.task, settings.seed, split)
