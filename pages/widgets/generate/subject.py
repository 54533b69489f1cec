"""Which collection is learnt, by which generator, and with what options."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import cycle
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.generate.declaration import GraphGenerator
from engine.generate.examples import obstacle
from engine.generate.result import Recipe
from engine.graphs.datasets import DATASETS
from engine.graphs.record import Graph
from engine.options import OptionSpec, Value
from engine.training.device import available_devices
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from engine.workspace.desks import desk_folder
from engine.workspace.generation import DRAFT_STEPS, Attempt, Studio, built_in
from pages.widgets.state import current_desk, own_desk
from pages.widgets.switches import choice, counter
from pages.widgets.text import plain
from pages.widgets.visitors import visitor

_BUILT_IN, _OWN = ("community-small", "mutag"), "desk"
_STEPS = "generate/steps"
_FEWEST_STEPS, _MOST_STEPS, _LAST_SEED = 10, 5_000, 99
_MULTIPLES = (0.1, 0.3, 1, 3, 10)
_LAST_ASKED = "generate asked for"
_studios: WeakKeyDictionary[Desk, Studio] = WeakKeyDictionary()


@dataclass(frozen=True)
class Subject:
    studio: Studio
    collection: Graph
    recipe: Recipe
    device: str

    def attempt(self) -> Attempt:
        """What was cancelled stays so, until the user has asked for something else in between."""
        asked = (id(self.collection), self.recipe)
        has_moved = st.session_state.get(_LAST_ASKED, asked) != asked
        st.session_state[_LAST_ASKED] = asked
        return self.studio.attempt(self.collection, self.recipe, self.device, again=has_moved)

    def restart(self) -> None:
        self.studio.attempt(self.collection, self.recipe, self.device, again=True)


def current_studio() -> Studio:
    """One for each user, which their lessons share."""
    desk, in_view = own_desk(), current_desk().graph
    with desk.lock:
        if desk not in _studios:
            # No allowance counts cached weights, so a visitor's stay in memory.
            folder = desk_folder(visitor()) / "generators"
            _studios[desk] = Studio(desk.workers, folder, caches=visitor() is None)
        studio = _studios[desk]
    if in_view.graph_count > 1:
        studio.collection = in_view
    return studio


def choose_subject(able: list[GraphGenerator], picture: DeltaGenerator) -> Subject | None:
    """One row of controls. None until the user has agreed to a download."""
    studio = current_studio()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        first = st.container()
        generator = _generator(able)
        with st.popover("Options", width="content"), st.container(width=420, gap="xsmall"):
            recipe = _recipe(generator)
            device = choice("Device", ["auto", *available_devices()], "generate/device")
    own = studio.collection
    if own is not None and (reason := obstacle(own, generator.most_nodes)):
        st.caption(plain(reason))
        own = None
    with first:
        name = _data(own)
    if own is not None and name == _OWN:
        return Subject(studio, own, recipe, device)
    if not _is_here_or_wanted(name, picture):
        return None
    return Subject(studio, built_in(name), recipe, device)


def offer_full_training(recipe: Recipe) -> None:
    """The page opens on a draft, which is there in seconds."""
    steps, full = int(recipe.options["steps"]), recipe.declaration.options().steps
    if steps < full:
        with st.container(horizontal=True, vertical_alignment="center", key="generate-draft"):
            st.caption(f"A draft, from {steps:,} steps", width="stretch")
            st.button(
                f"Train for {full:,}",
                icon=":material/fast_forward:",
                on_click=st.session_state.update,
                args=({_STEPS: full},),
            )


def _data(own: Graph | None) -> str:
    titles, usual = {name: DATASETS[name].title for name in _BUILT_IN}, _BUILT_IN[0]
    if own is not None:
        is_built_in = own.dataset in _BUILT_IN and same_content(own, built_in(str(own.dataset)))
        usual = str(own.dataset) if is_built_in else _OWN
        if not is_built_in:
            titles = {_OWN: f"{own.name} (yours)", **titles}
    return choice(
        "Learn from",
        list(titles),
        "generate/data",
        usual,
        titles.__getitem__,
        label_visibility="collapsed",
    )


def _is_here_or_wanted(name: str, picture: DeltaGenerator) -> bool:
    dataset = DATASETS[name]
    if dataset.files is None or dataset.files.find() is not None:
        return True
    offer = picture.empty()
    with offer.container(border=True):
        st.markdown(f"**{dataset.title}** is not on this machine yet. {plain(dataset.summary)}")
        is_wanted = st.button(f"Download {dataset.title}", type="primary")
    if is_wanted:
        with st.spinner("Downloading…"):
            built_in(name)
        offer.empty()
    return is_wanted


def _generator(able: list[GraphGenerator]) -> GraphGenerator:
    by_title = {one.title: one for one in able}
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": 125}
    if len(able) == 1:
        return by_title[st.selectbox("Generator", list(by_title), disabled=True, **look)]
    return by_title[choice("Generator", list(by_title), "generate/model", **look)]


def _recipe(generator: GraphGenerator) -> Recipe:
    st.caption(f"**{generator.title}.** {generator.summary}")
    usual, columns = generator.options(), cycle(st.columns(2, gap="medium"))
    with next(columns):
        steps = counter("Training steps", _FEWEST_STEPS, _MOST_STEPS, DRAFT_STEPS, _STEPS)
    with next(columns):
        seed = counter("Seed", 0, _LAST_SEED, 0, "generate/seed")
    chosen: dict[str, Value] = {"steps": steps}
    for name, spec in generator.options.specs().items():
        if name not in chosen:
            with next(columns):
                key = f"generate/{generator.name}.{name}"
                chosen[name] = _option(spec, getattr(usual, name), key)
    return Recipe.of(generator.name, seed, chosen)


def _option(spec: OptionSpec, usual: Any, key: str) -> Value:
    """As a switch, so that a link carries it."""
    if spec.choices:
        return choice(spec.label, spec.choices, key, usual, help=spec.help)
    if spec.kind is float:
        offered = [f"{usual * multiple:g}" for multiple in _MULTIPLES]
        return choice(spec.label, offered, key, f"{usual:g}", help=spec.help)
    return counter(spec.label, int(spec.low or 0), int(spec.high or usual), usual, key)
