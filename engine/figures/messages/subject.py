"""What the Messages page is asked about."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import nn

from engine.errors import UserError
from engine.figures.messages.computation import (
    Computation,
    Stage,
    compute,
    holder_of,
    party,
    whole_pass,
)
from engine.figures.predictions import say_prediction
from engine.figures.wire import Json
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.models.layer import message_passers
from engine.options import Options
from engine.tracing.copies import Copy, copies_holding
from engine.tracing.rounds import Round, rounds_of
from engine.training.predictor import Predictor
from engine.training.target import Target

LAYERS_AT_ONCE = 6


@dataclass(frozen=True, eq=False)
class Subject:
    """One node of one graph, under one run."""

    predictor: Predictor
    node: str
    member: str | None = None
    first_layer: int = 0
    """A deep model is shown `LAYERS_AT_ONCE` layers at a time, from this one."""
    copy: int = 0
    """Which of `copies` to follow."""

    def __post_init__(self) -> None:
        if reason := self.predictor.why_no_messages:
            raise UserError(reason)

    @property
    def network(self) -> nn.Module:
        """To tell what kind of model this is, without running it."""
        return self.predictor.shared_network

    @property
    def passes_messages(self) -> bool:
        return bool(message_passers(self.network))

    @property
    def reach(self) -> int | None:
        """Of a node's state. A prediction for an edge may reach a hop farther."""
        return self.predictor.architecture.reach_on(self._options, self.graph)

    @property
    def reaches_everywhere(self) -> bool:
        """A model that crosses hyperedges or goes against arcs has no `reach`, yet stays local."""
        architecture = self.predictor.architecture
        local_reach = architecture.local_reach
        is_bounded = local_reach is not None and local_reach(self._options) is not None
        return self.reach is None and not is_bounded

    @cached_property
    def graph(self) -> Graph:
        return holder_of(self.predictor, self.member)

    @property
    def row(self) -> int:
        return self.graph.node_row(self.node)

    @property
    def name(self) -> str:
        return str(self.party(self.row)["name"])

    @cached_property
    def local(self) -> Computation:
        """The pass on the node's receptive field or, where a readout follows, on its graph."""
        rows = np.array([self.row])
        if self.predictor.reach is not None and self.predictor.task.name != "graph":
            return compute(self.predictor, self.graph, rows)
        field = self.predictor.field_round(self.graph, rows)
        return replace(whole_pass(self.predictor, self.member), field=field)

    @property
    def rule(self) -> str:
        return self.predictor.architecture.rule_for(self._options)

    @property
    def _options(self) -> Options:
        return self.predictor.architecture.options.picked_from(self.predictor.run.settings.options)

    def narrowed(self, first_layer: int, copy: int) -> Subject:
        """Itself, with all that it has worked out, unless the choice differs."""
        if (first_layer, copy) == (self.first_layer, self.copy):
            return self
        return replace(self, first_layer=first_layer, copy=copy)

    def party(self, row: int) -> Json:
        return party(self.graph, row)

    def nearest(self, most: int) -> Ints:
        """The node, those that send to it, and so on outwards; all nodes, if they are so few."""
        (source, target), _ = self.graph.arcs
        found = rim = np.array([self.row])
        while len(rim) and len(found) < most:
            rim = np.setdiff1d(source[np.isin(target, rim)], found)
            found = np.concatenate([found, rim])
        if self.graph.node_count <= most:
            return np.concatenate([found, np.setdiff1d(np.arange(self.graph.node_count), found)])
        return found[:most]

    @cached_property
    def copies(self) -> list[Copy]:
        return copies_holding(self.row, [stage.call for stage in self.local.stages], self.graph)

    @cached_property
    def visits(self) -> dict[Stage, list[Round]]:
        """The layers in which the node takes part, each with its rounds of messages."""
        stage_of = {stage.call: stage for stage in self.local.stages}
        copy = self.copies[self.copy].member if self.copies else None
        found: dict[Stage, list[Round]] = {}
        for one in rounds_of(list(stage_of), self.row, copy):
            found.setdefault(stage_of[one.call], []).append(one)
        return found

    @cached_property
    def shown_visits(self) -> dict[Stage, list[Round]]:
        return dict(list(self.visits.items())[self.first_layer :][:LAYERS_AT_ONCE])

    @property
    def shows_last_layer(self) -> bool:
        return self.first_layer + LAYERS_AT_ONCE >= len(self.visits)

    @property
    def verdict(self) -> str:
        """What becomes of the node's last state."""
        predictor = self.predictor
        task, objective = predictor.task.name, predictor.run.objective
        if task == "node":
            target = Target(self.node, graph=self.member if self.graph.members else None)
            return (
                f"Predicted for {self.name}: {say_prediction(objective, predictor.predict(target))}"
            )
        if task == "graph":
            said = say_prediction(objective, predictor.predict(Target(graph=self.member)))
            return f"Predicted for the whole graph: {said}"
        use = "its cluster" if task == "cluster" else "the predictions for its edges"
        return f"The last state of {self.name} is its embedding, which decides {use}"
