"""One prediction as a plain differentiable function of what is in its receptive field."""

from __future__ import annotations

from dataclasses import replace

import torch
from torch import Tensor

from engine.errors import UserError
from engine.explain.result import Question
from engine.models.sparse import to_sparse
from engine.training.predictor import Predictor
from engine.training.run import Objective


class Probe:
    """Scales each *entry* (a non-zero feature of a node) and the messages on each edge.

    An edge has one scale for both its directions. A scale of 0 silences the edge's messages,
    and leaves degrees and attention weights as they were, so it is not a deletion.
    """

    def __init__(self, predictor: Predictor, question: Question) -> None:
        self.field = field = predictor.field_of(question.target)
        self.objective = predictor.run.objective
        self._task = predictor.task
        self._network = predictor.network()
        self._features = to_sparse(field.inputs.features)
        graph = field.inputs.graph
        self.entry_nodes = self._features.pattern.rows
        self.entry_features = self._features.pattern.columns
        reach = predictor.reach
        hops = field.hops[graph.edge_index[1]]
        self._live_arcs = torch.ones_like(hops, dtype=torch.bool) if reach is None else hops < reach
        self.edge_rows, self._edge_of_arc = graph.edge_rows[self._live_arcs].unique(
            return_inverse=True
        )
        self.whole_entries = torch.ones(len(self.entry_nodes), device=graph.device)
        self.whole_edges = torch.ones(len(self.edge_rows), device=graph.device)
        with torch.no_grad():
            self.intact = self.outputs(self.whole_entries, self.whole_edges)
        predicted = int(self.intact.argmax())
        named = question.class_name
        self.chosen = predicted if named is None else _output_named(self.objective, named)
        self.rival = None if question.versus is None else self._rival(question.versus)

    def outputs(self, entries: Tensor, edges: Tensor) -> Tensor:
        graph = self.field.inputs.graph
        scale = torch.ones_like(graph.edge_weight).masked_scatter(
            self._live_arcs, edges[self._edge_of_arc]
        )
        features = replace(self._features, values=self._features.values * entries)
        scaled = replace(graph, message_scale=scale, plain=True)
        return self._task.read(self._network, features, scaled, self.field.anchors)

    def quantity(self, entries: Tensor, edges: Tensor) -> Tensor:
        """What is explained: log-odds, which unlike a probability never saturate, or the value."""
        outputs = self.outputs(entries, edges)
        own = outputs[self.chosen]
        if self.objective.kind == "regression":
            return own * self.objective.spread + self.objective.mean
        if self.rival is not None:
            return own - outputs[self.rival]
        if self.objective.kind == "multi-label":
            return own
        return own - torch.cat([outputs[: self.chosen], outputs[self.chosen + 1 :]]).logsumexp(0)

    def describe(self, quantity: float) -> str:
        """A value of `quantity`, as a reader would say it."""
        if self.objective.kind == "regression":
            return f"prediction {quantity:.3g}"
        return f"probability {float(torch.tensor(quantity).sigmoid()):.1%}"

    @property
    def quantity_name(self) -> str:
        names = self.objective.names
        if self.objective.kind == "regression":
            return f"the predicted {names[0]}"
        against = "" if self.rival is None else f" against {names[self.rival]}"
        return f"the log-odds of {names[self.chosen]}{against}"

    def by_node(self, entry_scores: Tensor) -> Tensor:
        totals = entry_scores.new_zeros(self.field.inputs.graph.node_count)
        return totals.index_add(0, self.entry_nodes, entry_scores)

    def _rival(self, name: str) -> int:
        rival = _output_named(self.objective, name)
        if rival == self.chosen:
            raise UserError(f"'{name}' is the class being explained. Compare it with another.")
        return rival


def _output_named(objective: Objective, name: str) -> int:
    for names in (objective.names, [known.lower() for known in objective.names]):
        for spelling in (name, name.lower()):
            if spelling in names:
                return names.index(spelling)
    raise UserError(f"There is no class '{name}'. Choose one of: {', '.join(objective.names)}.")
