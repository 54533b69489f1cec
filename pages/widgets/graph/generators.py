"""Making a graph from a generator's sliders."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.graphs.generators import GENERATORS
from engine.workspace.candidates import generator_job
from engine.workspace.desk import Desk
from pages.widgets.graph.preview import offer, prepare
from pages.widgets.graph.sliders import option_sliders


def generator_chooser(desk: Desk, picture: DeltaGenerator) -> None:
    name = st.pills(
        "Generator",
        [generator.name for generator in GENERATORS],
        default="communities",
        required=True,
        format_func=lambda name: GENERATORS[name].title,
        key="graph/generator",
        label_visibility="collapsed",
        persist_state="session",
    )
    generator = GENERATORS[name]
    st.caption(generator.summary)
    changes = option_sliders(generator.options, f"graph/generator/{name}")
    recipe = ("generator", name, *changes.items())
    candidate = prepare(desk, recipe, "Making the graph…", generator_job, name, changes)
    offer(desk, picture, candidate, own=False)
