"""What to compare."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from engine.errors import UserError
from engine.models.declaration import ARCHITECTURES
from engine.options import OptionSpec
from engine.training.compare import SPLIT_OPTIONS, Sweep, plan
from engine.training.options import TrainingOptions
from engine.training.settings import default_task, refusal
from engine.training.task import TASKS
from engine.workspace.comparison import Comparison
from engine.workspace.desk import Desk
from pages.widgets.switches import counter
from pages.widgets.text import plain
from pages.widgets.train.form import model_names, model_title

_STARTING_MODELS = ("gcn", "sage", "gin")
_SUGGESTED_VALUES = {
    "depth": "1, 2, 4, 8, 16",
    "width": "4, 16, 64",
    "learning_rate": "0.001, 0.01, 0.1",
}
_SMALL_ENOUGH_TO_START = 200


def comparison_form(desk: Desk) -> None:
    """Compares on the current run's task and split. On a small graph, the first starts itself."""
    graph, run = desk.graph, desk.run
    if run and TASKS[run.settings.task].refusal(graph):
        run = None
    task = TASKS[run.settings.task] if run else default_task(graph)
    able = [name for name in model_names() if refusal(graph, ARCHITECTURES[name], task) is None]
    if not able:
        st.warning(plain(task.refusal(graph) or "The graph has no nodes."), icon=":material/block:")
        return
    row = st.container(horizontal=True, vertical_alignment="bottom")
    models = row.multiselect(
        f"Models, to {task.title.lower()}",
        able,
        [name for name in _STARTING_MODELS if name in able],
        model_title,
        key=f"compare/models/{task.name}/{len(able)}",
        persist_state="session",
    )
    with st.expander("Seeds, and a sweep over one option"):
        seeds = counter("Seeds", 1, 20, 3, "compare/seeds")
        sweep = _sweep(models)
    is_first = desk.comparison is None and graph.node_count <= _SMALL_ENOUGH_TO_START and not sweep
    if row.button("Compare", type="primary") or (is_first and models):
        split = {name: run.settings.options[name] for name in SPLIT_OPTIONS} if run else {}
        try:
            trials = plan(graph, models, seeds, task.name, split, sweep)
        except UserError as error:
            st.error(plain(str(error)), icon=":material/error:")
        else:
            desk.compare(Comparison(desk.workers, graph, trials, sweep.option if sweep else None))


def _sweep(models: Sequence[str]) -> Sweep | None:
    specs = {
        name: spec
        for model in models
        for name, spec in ARCHITECTURES[model].options.specs().items()
    }
    specs |= {
        name: spec for name, spec in TrainingOptions.specs().items() if name not in SPLIT_OPTIONS
    }
    left, right = st.columns(2)
    name = left.selectbox(
        "Sweep",
        specs,
        None,
        lambda name: specs[name].label,
        key="compare/option",
        placeholder="No sweep",
        persist_state="session",
    )
    if name is None:
        return None
    values = right.text_input(
        "Values", _suggestion(specs[name]), key=f"compare/values/{name}", persist_state="session"
    )
    return Sweep(name, tuple(values.replace(",", " ").replace(";", " ").split()))


def _suggestion(spec: OptionSpec) -> str:
    if spec.choices or spec.kind is bool:
        return ", ".join(spec.choices or ("off", "on"))
    is_share = spec.kind is float and spec.high is not None and spec.high <= 1
    return _SUGGESTED_VALUES.get(spec.name, "0, 0.25, 0.5, 0.75" if is_share else "1, 2, 4, 8")
