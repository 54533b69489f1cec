"""What the Messages page is asked about."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.errors import UserError
from engine.figures.messages.computation import Computation, compute, node_name
from engine.figures.predictions import say_prediction
from engine.graphs.record import Graph
from engine.training.predictor import Predictor
from engine.training.target import Target


@dataclass(frozen=True, eq=False)
class Subject:
    """One node of one graph, under one run."""

    predictor: Predictor
    node: str
    member: str | None = None

    @cached_property
    def graph(self) -> Graph:
        whole = self.predictor.graph
        return whole.member(self.member) if self.member and whole.graph_count > 1 else whole

    @property
    def row(self) -> int:
        return self.graph.node_row(self.node)

    @property
    def name(self) -> str:
        return node_name(self.graph, self.row)

    @cached_property
    def local(self) -> Computation:
        """The pass on the node's receptive field."""
        if reason := self.predictor.why_no_messages:
            raise UserError(reason)
        return compute(self.predictor, self.graph, np.array([self.row]))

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
            return f"Readout: all nodes’ states together predict {said}"
        use = "its cluster" if task == "cluster" else "its edges’ predictions"
        return f"The last state of {self.name} is its embedding, from which {use} follow" + "s" * (
            task == "cluster"
        )
