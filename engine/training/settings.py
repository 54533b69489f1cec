"""Works out a run's full settings from the data, the model's presets and the user's changes."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.graphs.table import Categories
from engine.models.abilities import Embedder, is_lookup
from engine.models.declaration import ARCHITECTURES, Architecture
from engine.options import LARGEST_SEED, Value
from engine.training.feeder import is_large
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.task import TASKS, Task

_NODES_IN_A_BATCH = 5000
_ON_A_LARGE_GRAPH: dict[str, Value] = {"epochs": 10, "patience": 3}
"""A sampled epoch takes a hundred steps or more."""


def default_task(graph: Graph, architecture: Architecture[Any] | None = None) -> Task:
    """The task that the data suggests, unless the model is made for another."""
    name = _suggested_task(graph)
    if isinstance(architecture, Embedder) and not (name == "node" and graph.graph_count > 1):
        name = "cluster"
    if architecture is not None and name not in architecture.tasks:
        name = max(architecture.tasks)
    return TASKS[name]


def _suggested_task(graph: Graph) -> str:
    if graph.node_table.label is not None:
        return "node"
    if graph.members is not None and graph.members.table.label is not None:
        return "graph"
    if graph.edge_table.label is not None:
        return "edge"
    if graph.members is not None:
        return "graph"
    # Whoever brings node columns means to learn one, and is best told that none is the label.
    if graph.node_table.columns and graph.dataset is None:
        return "node"
    if graph.edge_types is not None and TASKS["edge"].refusal(graph) is None:
        return "edge"
    return "node" if TASKS["link"].refusal(graph) else "link"


def refusal(graph: Graph, architecture: Architecture[Any], task: Task) -> str | None:
    """Why this model cannot do this task on this graph, if it cannot."""
    if task.name not in architecture.tasks:
        able = " or ".join(sorted(architecture.tasks))
        return f"{architecture.title} does the {able} task, not the {task.name} task."
    if graph.node_count == 0:
        return "The graph has no nodes. Draw some, or load a file."
    return task.refusal(graph) or _model_refusal(graph, architecture, task)


def _model_refusal(graph: Graph, architecture: Architecture[Any], task: Task) -> str | None:
    reason = architecture.refusal(task.visible(graph))
    if reason and not architecture.refusal(graph):
        return (
            f"The {task.name} task hides what {architecture.title} reads, since it would give "
            "the answers away. Choose another model."
        )
    return reason


def training_option_names(graph: Graph, model: str, task: str) -> tuple[str, ...]:
    """The training options that make a difference here. Forms hide the others."""
    architecture, chosen = ARCHITECTURES[model], TASKS[task]
    idle = {name for other in TASKS for name in other.own_options} - chosen.own_options
    if isinstance(architecture, Embedder):
        idle -= {"embedding_width"}
    if isinstance(architecture, Embedder) or chosen.name == "cluster":
        idle |= {"consistency", "patience", "keep_best"}
    if chosen.item == "graph" or is_lookup(architecture):
        idle |= {"sampler", "batch_nodes", "fan_out"}
    if is_lookup(architecture):
        idle |= {"inductive", "derived_features", "normalise_rows", "drop_edge"}
    if graph.graph_count == 1:
        idle |= {"batch_size"}
    return tuple(name for name in TrainingOptions.specs() if name not in idle)


def choose_settings(
    graph: Graph,
    model: str,
    task: str | None = None,
    seed: int = 0,
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    architecture = ARCHITECTURES[model]
    chosen = TASKS[task] if task else default_task(graph, architecture)
    if reason := refusal(graph, architecture, chosen):
        raise UserError(reason)
    if not 0 <= seed <= LARGEST_SEED:
        raise UserError(f"The seed must be from 0 to {LARGEST_SEED}, not {seed}.")
    wanted = dict(chosen.defaults)
    if graph.graph_count > 1:
        fitting = _NODES_IN_A_BATCH * graph.graph_count // graph.node_count
        wanted["batch_size"] = min(max(fitting, 1), TrainingOptions().batch_size)
    for key in _preset_keys(graph, architecture, chosen):
        wanted |= architecture.presets.get(key, {})
    changes = changes or {}
    trial = Settings(
        architecture.name, chosen.name, seed, _complete(architecture, {**wanted, **changes})
    )
    _check_training_options(graph, trial)
    takes_many_steps = (
        is_lookup(architecture) or resolve_sampler(graph, trial).options["sampler"] != "none"
    )
    if not (is_large(graph) and takes_many_steps):
        return trial
    return replace(
        trial, options=_complete(architecture, {**wanted, **_ON_A_LARGE_GRAPH, **changes})
    )


def _complete(architecture: Architecture[Any], wanted: Mapping[str, Any]) -> dict[str, Value]:
    known = architecture.options.specs() | TrainingOptions.specs()
    for name in wanted.keys() - known.keys():
        raise UserError(f"{architecture.title} has no option '{name}'. It has: {', '.join(known)}.")
    return asdict(architecture.options.picked_from(wanted)) | asdict(
        TrainingOptions.picked_from(wanted)
    )


def resolve_sampler(graph: Graph, settings: Settings) -> Settings:
    """With the sampler that will really run in place of "auto"."""
    if settings.options["sampler"] != "auto":
        return settings
    samples = (
        is_large(graph)
        and "sampler" in training_option_names(graph, settings.model, settings.task)
        and TASKS[settings.task].reach(graph, settings) is not None
    )
    return replace(
        settings, options=settings.options | {"sampler": "fan-out" if samples else "none"}
    )


def _check_training_options(graph: Graph, settings: Settings) -> None:
    """Refuse a way of training that was asked for and cannot be had."""
    options = TrainingOptions.picked_from(settings.options)
    asked = {
        "inductive": options.inductive,
        "line_graph": options.line_graph,
        "consistency": options.consistency > 0,
        "sampler": options.sampler not in ("auto", "none"),
    }
    applying = training_option_names(graph, settings.model, settings.task)
    for name in (name for name, is_set in asked.items() if is_set and name not in applying):
        raise UserError(
            f"The option {name} does not apply to {ARCHITECTURES[settings.model].title} on the "
            f"{settings.task} task. Leave it out."
        )
    label = TASKS[settings.task].label(graph)
    if options.split == "stratified" and not isinstance(label, Categories):
        raise UserError("A stratified split needs a label of classes. Choose another split.")
    if options.split == "scaffold" and not (graph.molecular and graph.graph_count > 1):
        raise UserError("A scaffold split needs a collection of molecules. Choose another split.")


def _preset_keys(graph: Graph, architecture: Architecture[Any], task: Task) -> list[str]:
    keys = ["*", task.name]
    if graph.dataset is not None:
        if task is default_task(graph, architecture):
            keys.append(graph.dataset)
        keys.append(f"{graph.dataset}/{task.name}")
    return keys
