"""How an architecture declares itself. Forms, flags, `list` and the tests derive from this."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from torch import nn

from engine.graphs.record import Graph
from engine.options import Options, Value
from engine.registry import Registry

ModelOptions = TypeVar("ModelOptions", bound=Options)
Input = Literal[
    "edges",
    "direction",
    "edge weights",
    "edge types",
    "edge features",
    "hyperedges",
    "inner graphs",
]


@dataclass(frozen=True)
class Sizes:
    """What a network must fit: the widths of its inputs and of its output."""

    features: int
    outputs: int
    per_graph: bool
    """One output row for each graph, rather than for each node."""
    edge_features: int = 0
    relations: int = 0
    inner_features: int = 0


@dataclass(frozen=True)
class Architecture(Generic[ModelOptions]):
    """`build` gives a module whose `forward(features, graph_tensors)` returns the outputs."""

    name: str
    title: str
    rule: str
    """The usual update rule, in LaTeX. `rule_for` gives the one that is running."""
    when_to_use: str
    options: type[ModelOptions]
    build: Callable[[ModelOptions, Sizes], nn.Module]
    reach: Callable[[ModelOptions], int | None]
    """How many hops a node's output depends on; None if it depends on the whole graph."""
    uses: frozenset[Input]
    tasks: frozenset[str] = frozenset({"node", "graph", "edge", "link", "cluster"})
    presets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """Model and training options that replace the defaults: under "*", then under a task's
    name, then under a data set's name (for its default task), then under "data set/task"."""
    refusal: Callable[[Graph], str | None] = lambda graph: None
    """Why this graph does not suit the model at all, if so."""
    variant_rule: Callable[[ModelOptions], str | None] = lambda options: None
    """The update rule under options that change it."""
    describe: Callable[[ModelOptions], str | None] = lambda options: None
    """A sentence on which variant of the model these options run, where there are several."""
    local_reach: Callable[[ModelOptions], int | None] | None = None
    """The reach on an undirected graph with no hyperedges, where `reach` is None only because
    messages also travel against arcs or through hyperedges."""
    trace_note: str | None = None
    """What a reader of a node's trace should know that its layers do not show."""
    listed: bool = True
    """Whether users can choose it. One that is not listed is still found by name."""

    def reach_on(self, options: ModelOptions, graph: Graph) -> int | None:
        """`reach`, made as tight as this graph allows."""
        crosses_hyperedges = graph.hyperedges is not None and "hyperedges" in self.uses
        if self.local_reach is None or graph.directed or crosses_hyperedges:
            return self.reach(options)
        return self.local_reach(options)

    def rule_for(self, options: ModelOptions) -> str:
        return self.variant_rule(options) or self.rule

    def ignored_inputs(self, graph: Graph) -> list[Input]:
        """What this graph holds that the model does not look at."""
        held: dict[Input, bool] = {
            "edges": graph.edge_count > 0,
            "direction": graph.directed,
            "edge weights": graph.weights is not None and bool((graph.weights != 1).any()),
            "edge types": graph.edge_types is not None,
            "edge features": bool(graph.edge_table.features),
            "hyperedges": graph.hyperedges is not None,
            "inner graphs": graph.inner is not None,
        }
        return [part for part, present in held.items() if present and part not in self.uses]


ARCHITECTURES: Registry[Architecture[Any]] = Registry(
    Architecture, "engine.models.architectures", "model"
)
