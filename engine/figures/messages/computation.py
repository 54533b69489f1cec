"""One recorded forward pass round some nodes: what every view of messages is drawn from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import nn

from engine.errors import UserError
from engine.figures.wire import Json
from engine.graphs.arrays import Ints
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.models.architectures.nested import Nested
from engine.models.layer import Layer
from engine.models.sparse import to_dense
from engine.models.stack import Stack
from engine.models.tensors import ADDED, FIRST_HYPEREDGE
from engine.models.update import Pass
from engine.tracing.ending.answer import head_of
from engine.tracing.gathering import Update
from engine.tracing.receiver import RecordedReceiver
from engine.tracing.recorder import LayerCall, Passes, record
from engine.tracing.rounds import titles_of
from engine.training.predictor import Predictor, ReceptiveField

_MOST_MESSAGE_NUMBERS = 10**8
_NUMBERS_ON_AN_ARC = 400
"""What the hidden layers keep for each arc, roughly, however few the features are."""


@dataclass(frozen=True, eq=False)
class Stage:
    """One call of a layer, with what surrounds it."""

    title: str
    call: LayerCall
    holder: nn.Module
    passes: Passes
    channels: tuple[str, ...] | None
    """The names of the input's channels, where these are the user's features."""

    @cached_property
    def rows(self) -> Ints:
        """The record's row of each of the layer's nodes."""
        return self.call.graph.node_rows.numpy()

    @property
    def busiest_slot(self) -> int:
        """The node that gets the most messages in the last round."""
        return int(self.call.exchanges[-1].edge_index[1].bincount(minlength=1).argmax())

    def update_of(self, slot: int) -> Update:
        state_title = "features" if self.channels else "state"
        return RecordedReceiver(self.call, self.passes, slot, state_title).work_out(self.holder)


@dataclass(frozen=True, eq=False)
class Computation:
    predictor: Predictor
    field: ReceptiveField
    network: nn.Module
    stages: tuple[Stage, ...]
    passes: Passes
    output_names: tuple[str, ...] | None
    """The names of the last layer's channels, where that layer gives the outputs itself."""

    @property
    def graph(self) -> Graph:
        return self.field.graph


def party(graph: Graph, row: int) -> Json:
    """A row's name, and the nodes to light up for it: a hyperedge stands for its members."""
    if row == ADDED:
        return {"name": "master", "ids": []}
    if row <= FIRST_HYPEREDGE and graph.hyperedges is not None:
        (members, owners), own = graph.hyperedges.incidence, FIRST_HYPEREDGE - row
        ids = [graph.node_ids[member] for member in members[owners == own]]
        return {"name": graph.hyperedges.ids[own], "ids": ids}
    return {"name": node_name(graph, row), "ids": [graph.node_ids[row]]}


def compute(predictor: Predictor, holder: Graph, rows: Ints) -> Computation:
    field = predictor.field_round(holder, rows)
    features = predictor.run.encoding.feature_names
    arcs = field.inputs.graph.arc_count
    if arcs * max(len(features), _NUMBERS_ON_AN_ARC) > _MOST_MESSAGE_NUMBERS:
        raise UserError(
            f"This rests on {arcs:,} messages a layer, too many to follow one by one. Select a "
            "node with fewer neighbours, or train a model that reaches fewer hops."
        )
    network = predictor.network()
    log = _log_passes(network)
    calls = record(network, field.inputs)
    if not calls:
        raise UserError("None of this model’s layers runs on the graph’s own edges.")
    holders = {part: module for module in network.modules() for part in module.children()}
    stages = tuple(
        Stage(title, call, holders[call.layer], passes, _channels(call, field, features))
        for title, call, passes in zip(titles_of(calls), calls, _windows(log, calls), strict=True)
    )
    names = predictor.run.objective.names
    direct = predictor.task.name == "node" and isinstance(network, Stack | Nested)
    direct = direct and head_of(network) is None
    return Computation(
        predictor, field, network, stages, _by_module(log), names if direct else None
    )


@lru_cache(maxsize=1)
def whole_pass(predictor: Predictor, member: str | None) -> Computation:
    """The same for every node of a graph, so a click on another node need not repeat it."""
    graph = holder_of(predictor, member)
    return compute(predictor, graph, np.arange(graph.node_count))


def holder_of(predictor: Predictor, member: str | None) -> Graph:
    whole = predictor.graph
    return whole.member(member) if member and whole.graph_count > 1 else whole


def _channels(
    call: LayerCall, field: ReceptiveField, features: tuple[str, ...]
) -> tuple[str, ...] | None:
    """The features' names, if this layer takes the features themselves."""
    if call.states.shape[1] != len(features):
        return None
    given = to_dense(field.inputs.features)
    return features if torch.equal(call.states[: len(given)], given) else None


def _log_passes(network: nn.Module) -> list[tuple[nn.Module, Pass]]:
    """Fills, as the network runs, with each module's call as it ends."""
    log: list[tuple[nn.Module, Pass]] = []
    for part in network.modules():
        part.register_forward_hook(
            lambda module, arguments, output: log.append((module, Pass(arguments, output)))
        )
    return log


def _windows(log: list[tuple[nn.Module, Pass]], calls: list[LayerCall]) -> Iterator[Passes]:
    """For each call, what ran since the layer before and until the layer after."""
    place_of = {
        id(one.output): place
        for place, (module, one) in enumerate(log)
        if isinstance(module, Layer)
    }
    ends = [-1, *(place_of[id(call.result)] for call in calls), len(log)]
    for call, before, end, after in zip(calls, ends, ends[1:], ends[2:], strict=False):
        # A layer that is used again has parts whose later calls belong to the next step.
        own = set(call.layer.modules())
        later = (entry for entry in log[end + 1 : after] if entry[0] not in own)
        yield _by_module([*log[before + 1 : end + 1], *later])


def _by_module(log: list[tuple[nn.Module, Pass]]) -> Passes:
    passes = defaultdict(list)
    for module, one in log:
        passes[module].append(one)
    return passes
