"""One case of a step, ready to be measured. Nothing is made before a measure asks for it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from engine.errors import UserError
from engine.explain.checks.evidence import Assessment
from engine.explain.checks.verdict import assess
from engine.explain.explain import explain
from engine.explain.result import Explanation
from engine.generate.result import TrainedGenerator
from engine.generate.train import train_generator
from engine.graphs.record import Graph
from engine.lessons.case import Case
from engine.training.predictor import Predictor
from engine.training.run import Run
from engine.training.settings import choose_settings
from engine.training.target import Target
from engine.training.train import train

Runs = dict[Hashable, Run | TrainedGenerator]
"""By `Case.run_key` or `Case.generator_key`."""


@dataclass(frozen=True, eq=False)
class Bench:
    case: Case
    runs: Runs
    """Those trained so far, which cases and steps often share."""

    def prepare(self) -> None:
        """Make what the page will show, so that a mistake in any case is found at the start."""
        for node in self.case.setup.selection.nodes:
            self.shown.node_row(node)
        _ = self.run if self.case.run_key else self.shown

    @cached_property
    def member(self) -> str | None:
        members = self.case.graph.members
        return self.case.setup.member or (members.ids[0] if members else None)

    @cached_property
    def shown(self) -> Graph:
        """The graph, or the member of a collection that is on show."""
        graph = self.case.graph
        return graph.member(self.member) if self.member else graph

    @cached_property
    def run(self) -> Run:
        if (wanted := self.case.setup.training) is None:
            raise UserError("This measure needs a model. Add model=gcn, or another, to the link.")
        graph, key = self.case.graph, self.case.run_key
        if key not in self.runs:
            chosen = choose_settings(graph, wanted.model, wanted.task, wanted.seed, wanted.changes)
            # On the CPU, so that a lesson quotes the same numbers with a GPU as without.
            self.runs[key] = train(graph, chosen, "cpu")
        run = self.runs[key]
        assert isinstance(run, Run)
        return run

    @cached_property
    def generator(self) -> TrainedGenerator:
        if (key := self.case.generator_key) is None:
            raise UserError("This measure needs show.model= and show.steps= in the link.")
        if key not in self.runs:
            self.runs[key] = train_generator(self.case.graph, self.case.generator_recipe, "cpu")
        generator = self.runs[key]
        assert isinstance(generator, TrainedGenerator)
        return generator

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.run)

    @cached_property
    def explanation(self) -> Explanation:
        setup, task = self.case.setup, self.run.settings.task
        if setup.question is None or task not in ("node", "graph"):
            raise UserError("This measure needs method= in the link, and a node or graph task.")
        if task == "node" and setup.selection.node is None:
            raise UserError("Name the node to explain: add node= to the link.")
        target = Target(setup.selection.node if task == "node" else None, graph=self.member)
        return explain(self.predictor, replace(setup.question, target=target))

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self.predictor, self.explanation)
