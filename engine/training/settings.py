"""Works out a run's full settings from the data, the model's presets and the user's changes."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.models.declaration import ARCHITECTURES, Architecture
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.task import TASKS, Task

LARGEST_SEED = 2**32 - 1


def default_task(graph: Graph, architecture: Architecture[Any] | None = None) -> Task:
    """The task that the data's label suggests, unless the model can only do another."""
    if graph.members is not None and graph.node_table.label is None:
        name = "graph"
    elif graph.node_table.label is None and graph.edge_table.label is not None:
        name = "edge"
    else:
        name = "node"
    if architecture is not None and name not in architecture.tasks:
        name = min(architecture.tasks)
    return TASKS[name]


def refusal(graph: Graph, architecture: Architecture[Any], task: Task) -> str | None:
    """Why this model cannot do this task on this graph, if it cannot."""
    if task.name not in architecture.tasks:
        able = " or ".join(sorted(architecture.tasks))
        return f"{architecture.title} does the {able} task, not the {task.name} task."
    if graph.node_count == 0:
        return "The graph has no nodes. Draw some, or load a file."
    return task.refusal(graph) or architecture.refusal(graph)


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
    for key in _preset_keys(graph, architecture, chosen):
        wanted |= architecture.presets.get(key, {})
    wanted |= changes or {}
    known = architecture.options.specs() | TrainingOptions.specs()
    for name in wanted.keys() - known.keys():
        raise UserError(f"{architecture.title} has no option '{name}'. It has: {', '.join(known)}.")
    options = asdict(architecture.options.picked_from(wanted)) | asdict(
        TrainingOptions.picked_from(wanted)
    )
    return Settings(architecture.name, chosen.name, seed, options)


def _preset_keys(graph: Graph, architecture: Architecture[Any], task: Task) -> list[str]:
    keys = ["*", task.name]
    if graph.dataset is not None:
        if task is default_task(graph, architecture):
            keys.append(graph.dataset)
        keys.append(f"{graph.dataset}/{task.name}")
    return keys
