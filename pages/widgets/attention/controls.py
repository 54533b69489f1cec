"""Chooses what the Attention page shows."""

import streamlit as st

from engine.figures.attention import views
from engine.figures.attention.subject import Subject
from pages.widgets.switches import numbered, switch


def chosen_view(subject: Subject, name: str) -> views.View:
    if name == "Layers":
        return views.across_layers(subject)
    layer = numbered("Layer", len(subject.layers), "attention/layer")
    if name == "Heads":
        return views.heads(subject, layer)
    head = _chosen_head(subject.layers[layer].heads, offers_mean=name != "Node")
    build = {
        "Node": views.one_node,
        "Graph": views.whole_graph,
        "Training": views.in_training,
        "Matrix": views.matrix,
    }
    return build[name](subject, layer, head)


def _chosen_head(heads: int, offers_mean: bool) -> int | None:
    if heads == 1:
        st.caption("This layer has one head.")
        return 0
    options = [str(head + 1) for head in range(heads)] + ["Mean"] * offers_mean
    chosen = switch("Head", options, "attention/head", labelled=True)
    return None if chosen == "Mean" else int(chosen) - 1
