"""Chooses what the Messages page shows, among the views that suit the model."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from engine.figures.messages.diffusion import diffusion_view, is_continuous
from engine.figures.messages.matrix import has_matrix_form, matrix_view
from engine.figures.messages.one_node import one_node
from engine.figures.messages.pooling import pooling_view, pools
from engine.figures.messages.sampling import Draw, sampling_view
from engine.figures.messages.scales import has_scales, scales_view
from engine.figures.messages.subject import LAYERS_AT_ONCE, Subject
from engine.figures.messages.tree import tree_view
from engine.figures.messages.view import View
from engine.figures.messages.walks import walks_view
from engine.figures.messages.whole_model import whole_model
from engine.training.sampling import SAMPLERS
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.stage import member_picker

_MOST_SEEDS = 200


@dataclass(frozen=True)
class _Topic:
    title: str
    show: Callable[[Subject], View]
    suits: Callable[[Subject], bool] = lambda subject: True
    by_layer: bool = False


def chosen_view(desk: Desk, applied: AppliedRun) -> View:
    tabs, pickers = st.container(), st.container(horizontal=True, gap="small")
    with pickers:
        member_picker(desk)
    subject = Subject(applied.predictor, desk.node or "", desk.member)
    topics = {topic.title: topic for topic in _topics(desk) if topic.suits(subject)}
    title = tabs.segmented_control(
        "View",
        list(topics),
        default="Node",
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
        width="stretch",
    )
    topic = topics[title]
    with pickers:
        if topic.by_layer:
            subject = subject.narrowed(
                _first_layer(subject), _copy(subject) if title == "Node" else 0
            )
        return topic.show(subject)


def _topics(desk: Desk) -> tuple[_Topic, ...]:
    def show_pooling(subject: Subject) -> View:
        assert desk.shown.positions is not None
        return pooling_view(subject, desk.shown.positions)

    return (
        _Topic("Model", whole_model, by_layer=True),
        _Topic("Node", one_node, by_layer=True),
        _Topic("Diffusion", _show_diffusion, is_continuous),
        _Topic("Scales", scales_view, has_scales, by_layer=True),
        _Topic("Pooling", show_pooling, pools),
        _Topic("Matrix", matrix_view, has_matrix_form, by_layer=True),
        _Topic("Walks", walks_view, _passes_messages),
        _Topic("Tree", tree_view, _passes_messages),
        _Topic("Sampling", _show_sampling, _can_be_sampled),
    )


def _passes_messages(subject: Subject) -> bool:
    return subject.passes_messages


def _can_be_sampled(subject: Subject) -> bool:
    return _passes_messages(subject) and subject.predictor.task.item != "graph"


def _first_layer(subject: Subject) -> int:
    titles = [stage.title for stage in subject.visits]
    if len(titles) <= LAYERS_AT_ONCE:
        return 0

    def span(first: int) -> str:
        shown = titles[first:][:LAYERS_AT_ONCE]
        return " to ".join(dict.fromkeys([shown[0], shown[-1]]))

    return st.selectbox("Layers", range(0, len(titles), LAYERS_AT_ONCE), format_func=span)


def _copy(subject: Subject) -> int:
    copies = subject.copies
    if len(copies) < 2:
        return 0
    return st.selectbox("Copy", range(len(copies)), format_func=lambda index: copies[index].name)


def _show_diffusion(subject: Subject) -> View:
    width = subject.local.stages[0].call.layer.width
    channel = st.selectbox(
        "Channel",
        [None, *range(width)],
        format_func=lambda one: "The node’s strongest channel" if one is None else f"Channel {one}",
        label_visibility="collapsed",
    )
    return diffusion_view(subject, channel)


def _show_sampling(subject: Subject) -> View:
    names = [sampler.name for sampler in SAMPLERS]
    trained_with = subject.predictor.run.settings.options["sampler"]
    name = st.selectbox(
        "Sampler",
        names,
        names.index(trained_with if trained_with in names else "fan-out"),
        format_func=lambda one: SAMPLERS[one].title,
        width=250,
    )
    usual = 2 if name in ("fan-out", "neighbourhood") else 8
    seeds = st.number_input("Seeds", 1, _MOST_SEEDS, usual, width=65)
    fan_out = st.number_input("Fan-out", 1, 100, 2, width=65) if name == "fan-out" else 0
    with st.container(width="content", height="stretch", vertical_alignment="bottom"):
        again = st.button("Again", icon=":material/casino:")
    attempt = st.session_state["attempt"] = st.session_state.get("attempt", 0) + again
    return sampling_view(subject, Draw(name, seeds, fan_out, attempt))
