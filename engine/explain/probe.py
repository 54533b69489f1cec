"""One prediction as a plain differentiable function of what is in its receptive field."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.explain.copies import Copier, repeat_pattern, repeat_rows
from engine.explain.result import Question
from engine.graphs.naming import node_name
from engine.models.sparse import Features, Pattern, SparseMatrix, to_sparse
from engine.training.predictor import Predictor
from engine.training.run import Objective


class Probe:
    """Scales each *entry* (a non-zero feature of a node) and the messages on each arc.

    Its parts are the edges, nodes and features in `edge_rows`, `node_rows` and `features`. A scale
    of 0 silences messages, and leaves degrees and attention weights as they were, so it is not a
    deletion.
    """

    def __init__(self, predictor: Predictor, question: Question) -> None:
        self.predictor, self.question = predictor, question
        self.field = field = predictor.field_of(question.target)
        predictor.require_room_to_follow(field)
        self.objective = predictor.run.objective
        self.copier = Copier(predictor, field)
        self.node_rows = field.inputs.graph.node_rows
        self._find_entries()
        self._find_edges()
        with torch.no_grad():
            self.intact = self.scaled_outputs()[0]
        if not self.intact.isfinite().all():
            raise UserError("This model's outputs overflow. Train it with a lower learning rate.")
        named = question.class_name
        self.chosen = int(self.intact.argmax()) if named is None else _output(self.objective, named)
        self.rival = None if question.versus is None else self._rival(question.versus)

    @property
    def network(self) -> nn.Module:
        """Hooks on it see this probe's passes, and no one else's."""
        return self.copier.own_network()

    def scaled_outputs(self, entries: Tensor | None = None, arcs: Tensor | None = None) -> Tensor:
        """Raw outputs for each variant: a row of `entries`, of `arcs`, or of both."""
        count = next((len(scale) for scale in (entries, arcs) if scale is not None), 1)
        return self._outputs(entries, arcs, count)

    def outputs(self, entries: Tensor, edges: Tensor) -> Tensor:
        """Of one variant, or of one for each row, with one scale for both directions of an edge."""
        arcs = edges.index_select(-1, self.edge_of_arc)
        if entries.dim() == 1:
            return self._outputs(entries, arcs, 1).squeeze(0)
        return self._outputs(entries, arcs, len(entries))

    def quantity(self, entries: Tensor, edges: Tensor) -> Tensor:
        return self.quantity_of(self.outputs(entries, edges))

    def quantity_of(self, outputs: Tensor) -> Tensor:
        """What is explained: log-odds, which unlike a probability never saturate, or the value."""
        own = outputs[..., self.chosen]
        if self.objective.kind == "regression":
            return own * self.objective.spread + self.objective.mean
        if self.rival is not None:
            return own - outputs[..., self.rival]
        if self.objective.kind == "multi-label":
            return own
        return own - self.other_outputs(outputs).logsumexp(-1)

    def other_outputs(self, outputs: Tensor) -> Tensor:
        return torch.cat([outputs[..., : self.chosen], outputs[..., self.chosen + 1 :]], dim=-1)

    def prediction(self, outputs: Tensor) -> float:
        """The explained class's probability, or the value, from one row of outputs."""
        return self.predictions(outputs[None])[0]

    def predictions(self, outputs: Tensor) -> list[float]:
        return self.objective.interpret(outputs.detach().cpu().numpy())[:, self.chosen].tolist()

    def describe(self, prediction: float) -> str:
        if self.objective.kind == "regression":
            return f"prediction {prediction:.3g}"
        return f"probability {prediction:.1%}"

    @property
    def quantity_name(self) -> str:
        names = self.objective.names
        if self.objective.kind == "regression":
            return f"the predicted {names[0]}"
        against = "" if self.rival is None else f" against {names[self.rival]}"
        return f"the log-odds of {names[self.chosen]}{against}"

    def rng(self, seed: int | None = None) -> np.random.Generator:
        """Fresh from a seed, by default the question's. Each target and method gets other draws."""
        question = self.question
        seed = question.seed if seed is None else seed
        purpose = f"{seed} {question.method.lower()} {question.target!r}"
        return np.random.default_rng(list(purpose.encode()))

    def edge_name(self, edge: int) -> str:
        link = "→" if self.field.graph.directed else "–"
        return link.join(self.node_name(node) for node in self.ends[:, edge].tolist())

    def node_name(self, node: int) -> str:
        return node_name(self.field.graph, int(self.node_rows[node]))

    def feature_name(self, feature: int) -> str:
        return self.predictor.run.encoding.feature_names[int(self.features[feature])]

    def by_node(self, entry_scores: Tensor) -> Tensor:
        """Sums along the last axis, as `by_feature` does."""
        totals = entry_scores.new_zeros(*entry_scores.shape[:-1], len(self.node_rows))
        return totals.index_add(-1, self.entry_nodes, entry_scores)

    def by_feature(self, entry_scores: Tensor) -> Tensor:
        totals = entry_scores.new_zeros(*entry_scores.shape[:-1], len(self.features))
        return totals.index_add(-1, self.feature_of_entry, entry_scores)

    def by_direction(self, arc_scores: Tensor) -> Tensor:
        """Shape (edges, 2): from the stored source to the target, and back."""
        totals = arc_scores.new_zeros(2 * len(self.edge_rows))
        return totals.index_add(0, self.direction_of_arc, arc_scores).view(-1, 2)

    def among_entries(self, feature_scores: Tensor) -> Tensor:
        """Share each feature's score among its entries, by size of value."""
        sizes = self.entry_values.abs()
        return sizes * (feature_scores / self.by_feature(sizes))[self.feature_of_entry]

    def _find_entries(self) -> None:
        entries = to_sparse(self.field.inputs.features)
        stored = entries.values.nonzero().flatten()
        self.entry_values = entries.values[stored]
        self.entry_nodes = entries.pattern.rows[stored]
        self.entry_features = entries.pattern.columns[stored]
        self._patterns: dict[int, Pattern] = {}
        self.features, self.feature_of_entry = self.entry_features.unique(return_inverse=True)
        self.whole_entries = torch.ones_like(self.entry_values)

    def _find_edges(self) -> None:
        field, reach = self.field, self.predictor.reach
        graph = field.inputs.graph
        hops = field.hops[graph.edge_index[1]]
        live = torch.ones_like(hops, dtype=torch.bool) if reach is None else hops < reach
        self.arcs = (live & ("edges" in self.predictor.architecture.uses)).nonzero().flatten()
        """The field's arcs whose messages can reach the target."""
        self.edge_rows, self.edge_of_arc = graph.edge_rows[self.arcs].unique(return_inverse=True)
        stored = torch.tensor(field.graph.edges[:, self.edge_rows.tolist()], device=graph.device)
        self.ends = torch.searchsorted(self.node_rows, stored.contiguous())
        """Shape (2, edges), as positions among the nodes."""
        is_reversed = graph.edge_index[0, self.arcs] != self.ends[0, self.edge_of_arc]
        self.direction_of_arc = 2 * self.edge_of_arc + is_reversed
        self.whole_edges = torch.ones(len(self.edge_rows), device=graph.device)
        self.whole_arcs = torch.ones(len(self.arcs), device=graph.device)

    def _outputs(self, entries: Tensor | None, arcs: Tensor | None, count: int) -> Tensor:
        graph = self.copier.union(count)
        if arcs is not None:
            if arcs.numel() < graph.arc_count:
                whole = arcs.new_ones(count, self.field.inputs.graph.arc_count)
                arcs = whole.index_copy(1, self.arcs, arcs.view(count, len(self.arcs)))
            graph = self.copier.scaled(graph, arcs.flatten())
        return self.copier.read(self._scaled_features(entries, count), graph)

    def _scaled_features(self, entries: Tensor | None, count: int) -> Features:
        features = self.field.inputs.features
        if entries is None:
            return repeat_rows(features, count)
        values = entries * self.entry_values
        if isinstance(features, Tensor):
            places = self.entry_nodes * features.shape[1] + self.entry_features
            blank = features.new_zeros(count, features.numel())
            return blank.index_copy(1, places, values.view(count, len(places))).view(
                -1, features.shape[1]
            )
        if count not in self._patterns:
            pattern = Pattern(features.shape, self.entry_nodes, self.entry_features)
            self._patterns = {count: repeat_pattern(pattern, count)}
        return SparseMatrix(self._patterns[count], values.flatten())

    def _rival(self, name: str) -> int:
        rival = _output(self.objective, name)
        if rival == self.chosen:
            raise UserError(f"'{name}' is the class being explained. Compare it with another.")
        return rival


def _output(objective: Objective, name: str) -> int:
    for names in (objective.names, [known.lower() for known in objective.names]):
        for spelling in (name, name.lower()):
            if spelling in names:
                return names.index(spelling)
    raise UserError(f"There is no class '{name}'. Choose one of: {', '.join(objective.names)}.")
