"""The choice of model, task and options. All of it derives from the declarations."""

from __future__ import annotations

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.models.declaration import ARCHITECTURES, Architecture
from engine.models.presets import NAMED_PRESETS
from engine.options import LARGEST_SEED, OptionSpec
from engine.training.device import available_devices
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.settings import (
    choose_settings,
    default_task,
    refusal,
    resolve_sampler,
    training_option_names,
)
from engine.training.task import TASKS
from engine.workspace.desk import Desk
from engine.workspace.jobs import TrainingRequest
from pages.widgets.forms import held_options, option_widgets
from pages.widgets.text import plain

TABS = ("Model", "Scores", "Curves", "Errors")
TAB_KEY = "train/tab"
_FIRST_MODELS = ("gcn", "gat", "sage", "gin", "mlp")


def model_names() -> list[str]:
    """The classics first."""
    return [*_FIRST_MODELS, *(one.name for one in ARCHITECTURES if one.name not in _FIRST_MODELS)]


def model_title(name: str) -> str:
    return ARCHITECTURES[name].title


def choose_model(desk: Desk) -> tuple[Architecture[Any], DeltaGenerator]:
    """The model, and the place beside it for the button, which has to wait for the options."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    names = model_names()
    name = row.selectbox(
        "Model",
        names,
        names.index(desk.request.model),
        model_title,
        key=f"{_key(desk)}/model",
        on_change=lambda: st.session_state.update({TAB_KEY: TABS[0]}),
        label_visibility="collapsed",
        persist_state="session",
    )
    return ARCHITECTURES[name], row


def model_options(
    desk: Desk, architecture: Architecture[Any], is_open: bool
) -> TrainingRequest | None:
    """What to train; None, with the reason shown, if the model cannot do the task on this graph."""
    graph, last = desk.graph, desk.request
    about = st.container(gap="xsmall")
    key = f"{_key(desk)}/{architecture.name}"
    task = _choose_task(desk, architecture, key)
    try:
        defaults = choose_settings(graph, architecture.name, task).options
        last_task = last.task or default_task(graph, architecture).name
        is_repeat = (last.model, last_task) == (architecture.name, task)
        start = defaults | dict(last.changes if is_repeat else {})
        specs = _specs(graph, architecture, task)
        if is_open:
            option_widgets((one for one in specs if not one.rare), start, f"{key}/{task}")
            fold = st.expander("More options", key="train/more", on_change="rerun")
            if fold.open:
                with fold:
                    _seed_and_device(last, key)
                    option_widgets((one for one in specs if one.rare), start, f"{key}/{task}")
        chosen = held_options(specs, start, f"{key}/{task}")
        seed = st.session_state.get(f"{key}/seed", last.seed)
        device = st.session_state.get(f"{key}/device", last.device)
        changes = {name: value for name, value in chosen.items() if value != defaults[name]}
        settings = choose_settings(graph, architecture.name, task, seed, changes)
    except UserError as error:
        about.warning(plain(str(error)), icon=":material/block:")
        return None
    if is_open:
        with about:
            _describe(graph, architecture, settings)
    for preset in NAMED_PRESETS.values():
        if preset.dataset == graph.dataset:
            tuned = TrainingRequest(preset.model, seed=seed, changes=preset.changes, device=device)
            if st.button(f"Train the preset “{preset.title}”", help=preset.summary):
                start_training(desk, tuned)
    return TrainingRequest(architecture.name, task, seed, changes, device)


def start_training(desk: Desk, request: TrainingRequest) -> None:
    """Not as a callback, whose request would lack a value typed just before the click."""
    desk.train(request)
    st.rerun()


def _key(desk: Desk) -> str:
    """Changes whenever the desk gets a new request, so that the form starts from that."""
    return f"train/{desk.request.serial}"


def _choose_task(desk: Desk, architecture: Architecture[Any], key: str) -> str:
    graph, last = desk.graph, desk.request.task
    reasons = {task.name: refusal(graph, architecture, task) for task in TASKS}
    names = sorted(reasons, key=lambda name: reasons[name] is not None)
    keeps_last = last is not None and reasons[last] is None
    return st.selectbox(
        "Task",
        names,
        names.index(last if last and keeps_last else default_task(graph, architecture).name),
        lambda name: TASKS[name].title + (" (not possible here)" if reasons[name] else ""),
        key=f"{key}/task",
        persist_state="session",
    )


def _specs(graph: Graph, architecture: Architecture[Any], task: str) -> list[OptionSpec]:
    training = TrainingOptions.specs()
    names = training_option_names(graph, architecture.name, task)
    own = architecture.options.specs().values()
    return [
        *(spec for spec in own if spec.name != "readout" or task == "graph"),
        *(training[name] for name in names),
    ]


def _seed_and_device(last: TrainingRequest, key: str) -> None:
    left, right = st.columns(2)
    devices = ["auto", *available_devices()]
    left.number_input(
        "Seed", 0, LARGEST_SEED, last.seed, key=f"{key}/seed", persist_state="session"
    )
    right.selectbox(
        "Device",
        devices,
        devices.index(last.device),
        lambda name: f"auto ({devices[1]})" if name == "auto" else name,
        key=f"{key}/device",
        persist_state="session",
    )


def _describe(graph: Graph, architecture: Architecture[Any], settings: Settings) -> None:
    options = architecture.options.picked_from(settings.options)
    st.latex(architecture.rule_for(options))
    sentences = [architecture.when_to_use, architecture.describe(options)]
    if ignored := architecture.ignored_inputs(graph):
        sentences.append(f"It ignores this graph's {', '.join(ignored)}.")
    if (
        settings.options["sampler"] == "auto"
        and resolve_sampler(graph, settings).options["sampler"] != "none"
    ):
        sentences.append("This graph is too large for one batch, so training samples it.")
    st.caption(plain(" ".join(filter(None, sentences))))
