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
from pages.widgets.switches import choice, counter, switch

_VIEW = "messages/view"
_USUAL_VIEW = "Node"
_STRONGEST = "strongest"
_MOST_SEEDS = 64
_MOST_FAN_OUT = 25
_DRAWS = 20
_ROW_PIXELS = 2000
"""Wider than the panel, so that what has it takes a row of its own."""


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
    with tabs:
        title = _chosen_title(list(topics))
    topic = topics[title]
    with pickers:
        if topic.by_layer:
            subject = subject.narrowed(
                _first_layer(subject), _copy(subject) if title == "Node" else 0
            )
        return topic.show(subject)


def _chosen_title(titles: list[str]) -> str:
    """The page's address holds the view, so that a refresh keeps it."""
    addressed = st.query_params.get("view", _USUAL_VIEW)
    st.session_state.setdefault(_VIEW, addressed)
    title = switch("View", titles, _VIEW, usual=_USUAL_VIEW)
    if title != addressed:
        st.query_params["view"] = title
    return title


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

    def span(first: str) -> str:
        shown = titles[int(first) - 1 :][:LAYERS_AT_ONCE]
        return " to ".join(dict.fromkeys([shown[0], shown[-1]]))

    firsts = [str(first + 1) for first in range(0, len(titles), LAYERS_AT_ONCE)]
    first = choice("Layers", firsts, "messages/layers", None, span, label_visibility="collapsed")
    return int(first) - 1


def _copy(subject: Subject) -> int:
    names = [copy.name for copy in subject.copies]
    if len(names) < 2:
        return 0
    # Each node has copies of its own, so a name would say nothing of the next node's.
    places = [str(place + 1) for place in range(len(names))]
    chosen = choice(
        "Copy",
        places,
        "messages/copy",
        format_func=lambda one: f"The copy {names[int(one) - 1]}",
        label_visibility="collapsed",
    )
    return int(chosen) - 1


def _show_diffusion(subject: Subject) -> View:
    width = subject.local.stages[0].call.layer.width
    channel = choice(
        "Channel",
        [_STRONGEST, *map(str, range(width))],
        "messages/channel",
        format_func=lambda one: (
            "The node’s strongest channel" if one == _STRONGEST else f"Channel {one}"
        ),
        label_visibility="collapsed",
    )
    return diffusion_view(subject, None if channel == _STRONGEST else int(channel))


def _show_sampling(subject: Subject) -> View:
    names = [sampler.name for sampler in SAMPLERS]
    trained_with = subject.predictor.run.settings.options["sampler"]
    name = choice(
        "Sampler",
        names,
        "messages/sampler",
        str(trained_with) if trained_with in names else "fan-out",
        lambda one: SAMPLERS[one].title,
        label_visibility="collapsed",
        width=_ROW_PIXELS,
    )
    label, usual = ("Seeds", 2) if name in ("fan-out", "neighbourhood") else ("Nodes to pick", 8)
    with st.container(horizontal=True, gap="medium", width=_ROW_PIXELS):
        seeds = counter(label, 1, _MOST_SEEDS, usual, "messages/seeds")
        fan_out = 0
        if name == "fan-out":
            fan_out = counter("Fan-out", 1, _MOST_FAN_OUT, 2, "messages/fan-out")
        draw = counter("Random draw", 1, _DRAWS, 1, "messages/draw")
    return sampling_view(subject, Draw(name, seeds, fan_out, draw - 1))
