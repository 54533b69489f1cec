"""What the Attention page is asked about."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.errors import UserError
from engine.figures.excerpt import drawn_rows, too_large
from engine.figures.messages.computation import holder_of
from engine.figures.snapshots import through_training
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.tracing.attention import Attention, attention_layers
from engine.training.predictor import Predictor

_MOST_NODES_IN_ALL_PAIRS = 600
_MOST_WEIGHTS_KEPT = 200_000


@dataclass(frozen=True, eq=False)
class Subject:
    """A model's attention on the graph on show, and the selected node."""

    predictor: Predictor
    graph: Graph
    row: int
    layers: tuple[Attention, ...]
    """On a graph too large to draw, they cover the nodes that are drawn."""

    @classmethod
    def of(cls, predictor: Predictor, member: str | None, node: str) -> Subject:
        graph = _holder(predictor, member)
        row = graph.node_row(node)
        all_pairs = predictor.run.settings.options.get("scope") == "all"
        if all_pairs and graph.node_count > _MOST_NODES_IN_ALL_PAIRS:
            raise UserError(
                f"Attention between all pairs can be shown for up to {_MOST_NODES_IN_ALL_PAIRS} "
                "nodes. Let nodes attend to their neighbours only, or take a smaller graph."
            )
        centre = row if too_large(graph) else None
        if not (layers := _layers(predictor, graph, centre)):
            raise UserError("This model's attention is not on the graph's own edges.")
        return cls(predictor, graph, row, layers)

    @property
    def name(self) -> str:
        return node_name(self.graph, self.row)

    def in_training(self) -> dict[int, Subject]:
        """By epoch. A small graph is traced whole, so that the next click needs no pass."""
        is_small = sum(layer.weights.size for layer in self.layers) <= _MOST_WEIGHTS_KEPT
        centre = None if is_small and not too_large(self.graph) else self.row
        return {
            epoch: replace(self, layers=layers)
            for epoch, layers in _in_training(self.predictor, self.graph, centre).items()
        }

    def heard(self, layer: int) -> Attention:
        """The arcs into the selected node, in an order that every head and layer shares."""
        arcs = self.layers[layer].into(self.row)
        return arcs.take(np.lexsort((arcs.sources, arcs.sources != self.row)))

    def sender_names(self, arcs: Attention) -> list[str]:
        return [
            node_name(self.graph, source) + " (itself)" * (source == self.row)
            for source in arcs.sources.tolist()
        ]


def head_name(head: int | None, heads: int) -> str:
    return f"mean of {heads} heads" if head is None and heads > 1 else f"head {(head or 0) + 1}"


_holder = lru_cache(maxsize=4)(holder_of)


@lru_cache(maxsize=4)
def _layers(predictor: Predictor, graph: Graph, centre: int | None) -> tuple[Attention, ...]:
    rows = np.arange(graph.node_count) if centre is None else drawn_rows(graph, centre)
    return attention_layers(predictor, predictor.field_round(graph, rows))


@lru_cache(maxsize=2)
def _in_training(
    predictor: Predictor, graph: Graph, centre: int | None
) -> dict[int, tuple[Attention, ...]]:
    rows = np.arange(graph.node_count) if centre is None else np.array([centre])
    field = predictor.field_round(graph, rows)
    return {
        epoch: attention_layers(earlier, field)
        for epoch, earlier in through_training(predictor).items()
    }
