"""Refuses a training that cannot fit in memory, and finds a setting that would."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import psutil
import torch

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.models.abilities import is_lookup
from engine.models.declaration import ARCHITECTURES, Sizes
from engine.options import Value
from engine.training.feeder import PIECE_ARCS, Feeder
from engine.training.footprint import Shape, expected_bytes
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.settings import training_option_names
from engine.training.task import build_model

Changes = dict[str, Value]

_COPIES_OF_THE_WEIGHTS = 6
"""Themselves, the optimiser's two moments, the latest and the best epoch, and the saved run."""
_ALLOCATOR_SLACK = 1.25
_MOST_BYTES_A_NUMBER = 250
"""For each hidden number of a node or an arc. A job that fits at this rate needs no closer look."""
_REHEARSED_NUMBERS = 2**20
_SHRINKING = (("batch_nodes", 64), ("batch_size", 4), ("width", 8), ("depth", 1))
"""The options to halve, in turn, and how far."""


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    return psutil.virtual_memory().available


def require_room_to_train(graph: Graph, settings: Settings, sizes: Sizes, feeder: Feeder) -> None:
    """It leaves the process's random numbers as they were."""
    whole, numbers = feeder.inputs.graph, _hidden_numbers(settings)
    items = whole.node_count + whole.arc_count + sizes.features + numbers
    free = free_bytes(whole.device)
    if is_lookup(ARCHITECTURES[settings.model]) or _MOST_BYTES_A_NUMBER * items * numbers < free:
        return

    def needs(changes: Changes) -> float:
        changed = replace(settings, options=settings.options | changes)
        return _needed_bytes(changed, sizes, feeder, free)

    with torch.random.fork_rng([whole.device] if whole.device.type == "cuda" else []):
        if (needed := needs({})) > free:
            remedy = _remedy(_smaller(graph, settings), lambda changes: needs(changes) <= free)
            raise UserError(
                f"This training would need about {needed / 1e9:,.1f} GB of memory, and "
                f"{free / 1e9:,.1f} GB is free. {remedy}"
            )


def _hidden_numbers(settings: Settings) -> int:
    width, heads, depth = (
        int(settings.options.get(name, 1)) for name in ("width", "heads", "depth")
    )
    return width * heads * depth


def _needed_bytes(settings: Settings, sizes: Sizes, feeder: Feeder, free: int) -> float:
    with torch.device("meta"):
        weights = sum(one.nbytes for one in build_model(settings, sizes).parameters())
    kept = _COPIES_OF_THE_WEIGHTS * weights
    if kept > free:
        return kept
    inputs, items = feeder.inputs, _REHEARSED_NUMBERS // _hidden_numbers(settings)
    network = build_model(settings, sizes).to(inputs.graph.device)
    everyone = np.ones(int(inputs.graph.node_rows.max()) + 1, dtype=bool)
    batches = feeder.batches(everyone, TrainingOptions.picked_from(settings.options))
    step, piece = (Shape.of(next(some).inputs.graph) for some in (batches, feeder.pieces(everyone)))
    if feeder.is_costly and inputs.graph.graph_count == 1 and piece.arcs < PIECE_ARCS:
        piece = Shape(min(inputs.graph.node_count, PIECE_ARCS), PIECE_ARCS)
    return kept + _ALLOCATOR_SLACK * max(
        expected_bytes(network.train(), inputs, step, items),
        expected_bytes(network.eval(), inputs, piece, items),
    )


def _smaller(graph: Graph, settings: Settings) -> Iterator[Changes]:
    """Ever smaller trainings. Those that keep the model as it is come first."""
    changes: Changes = {}
    if "sampler" in training_option_names(graph, settings.model, settings.task):
        changes = {"sampler": "fan-out"}
        yield changes
    for name, least in _SHRINKING:
        value = int(settings.options.get(name, 0))
        while (value := value // 2) >= least:
            changes = changes | {name: value}
            yield changes


def _remedy(trials: Iterator[Changes], fits: Callable[[Changes], bool]) -> str:
    changes = next(filter(fits, trials), None)
    if changes is None:
        return "No smaller setting fits. Close other programs, or keep a part of the graph."
    for name in list(changes):
        fewer = {other: value for other, value in changes.items() if other != name}
        if fewer and fits(fewer):
            changes = fewer
    return f"It would fit with {' and '.join(f'{name} {to}' for name, to in changes.items())}."
