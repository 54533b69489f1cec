"""One recorded forward pass round some nodes: what every view of messages is drawn from."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from torch import Tensor, nn

from engine.errors import UserError
from engine.figures.messages.receiver import Passes, work_out
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.models.layer import Layer
from engine.models.quantities import Quantity
from engine.models.stack import Block
from engine.models.tensors import ADDED, FIRST_HYPEREDGE
from engine.tracing.recorder import LayerCall, record
from engine.tracing.rounds import Round, _titles, rounds_of
from engine.training.predictor import Predictor, ReceptiveField

_MOST_MESSAGE_NUMBERS = 10**8


@dataclass(frozen=True, eq=False)
class Stage:
    """One call of a layer, with what surrounds it."""

    title: str
    call: LayerCall
    block: Block | None
    passes: Passes
    channels: tuple[str, ...] | None
    """The names of the input's channels, where these are the user's features."""

    @cached_property
    def rows(self) -> Ints:
        """The record's row of each of the layer's nodes."""
        return self.call.graph.node_rows.numpy()

    def update_of(self, slot: int) -> Quantity:
        state_title = "features" if self.channels else "state"
        return work_out(self.call, self.block, self.passes, slot, state_title)


@dataclass(frozen=True, eq=False)
class Computation:
    predictor: Predictor
    field: ReceptiveField
    network: nn.Module
    stages: tuple[Stage, ...]
    output_names: tuple[str, ...] | None
    """The names of the last layer's channels, where that layer gives the outputs itself."""

    @property
    def graph(self) -> Graph:
        return self.field.graph

    @cached_property
    def hops(self) -> Ints:
        """For each row of the graph, the fewest arcs to the nodes asked about; -1 if beyond."""
        hops = np.full(self.graph.node_count, -1)
        hops[self.field.inputs.graph.node_rows.numpy()] = self.field.hops.numpy()
        return hops

    def name(self, row: int) -> str:
        return node_name(self.graph, row)

    def ids(self, row: int) -> list[str]:
        """The nodes to light up for a row: a hyperedge stands for its members."""
        graph = self.graph
        if row <= FIRST_HYPEREDGE and graph.hyperedges is not None:
            members, owners = graph.hyperedges.incidence
            return [graph.node_ids[one] for one in members[owners == FIRST_HYPEREDGE - row]]
        return [] if row == ADDED else [graph.node_ids[row]]

    def visits(self, row: int, copy: int | None = None) -> dict[Stage, list[Round]]:
        """The layers in which a node takes part, each with its rounds of messages."""
        stage_of = {stage.call: stage for stage in self.stages}
        found = defaultdict(list)
        for one in rounds_of(list(stage_of), row, copy):
            found[stage_of[one.call]].append(one)
        return found


def node_name(graph: Graph, row: int) -> str:
    """Atoms share their names, so each gets its id as well."""
    if row == ADDED:
        return "master"
    if row <= FIRST_HYPEREDGE and graph.hyperedges is not None:
        return graph.hyperedges.ids[FIRST_HYPEREDGE - row]
    name = graph.display_names[row] or graph.node_ids[row]
    return f"{name}{graph.node_ids[row]}" if graph.molecular else name


def compute(predictor: Predictor, holder: Graph, rows: Ints) -> Computation:
    field = predictor.field_round(holder, rows)
    features = predictor.run.encoding.feature_names
    if field.inputs.graph.arc_count * len(features) > _MOST_MESSAGE_NUMBERS:
        raise UserError(
            f"{field.inputs.graph.arc_count:,} messages are too many to follow one by one. "
            "Select a node with fewer neighbours, or train a model with fewer layers."
        )
    network = predictor.network()
    passes = _watch_layers(network)
    calls = record(network, field.inputs)
    blocks = {block.layer: block for block in network.modules() if isinstance(block, Block)}
    stages = tuple(
        Stage(title, call, blocks.get(call.layer), seen, None)
        for title, call, seen in zip(_titles(calls), calls, passes, strict=True)
    )
    if stages and stages[0].call.states.shape[1] == len(features):
        stages = (replace(stages[0], channels=features), *stages[1:])
    names = predictor.run.objective.names
    direct = predictor.task.name == "node" and getattr(network, "head", True) is None
    return Computation(predictor, field, network, stages, names if direct else None)


def _watch_layers(network: nn.Module) -> list[Passes]:
    """Fills, as the network runs, with what went through each layer's parts."""
    passes: list[Passes] = []

    def begin(_layer: nn.Module, arguments: tuple[Any, ...]) -> None:
        if arguments[1].plain:
            passes.append(defaultdict(list))

    def note(module: nn.Module, arguments: tuple[Any, ...], output: Tensor) -> None:
        if passes and arguments:
            passes[-1][module].append((arguments[0], output))

    layers = [module for module in network.modules() if isinstance(module, Layer)]
    for layer in layers:
        layer.register_forward_pre_hook(begin)
    for part in {part for layer in layers for part in layer.modules()}:
        part.register_forward_hook(note)
    return passes
