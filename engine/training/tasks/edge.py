"""A label for each edge."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Bools, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.leaks import is_copy
from engine.graphs.record import Graph, Part
from engine.graphs.table import Column, Numbers
from engine.models.abilities import outputs_and_penalty
from engine.models.declaration import ARCHITECTURES
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.options import Value
from engine.training.edge_networks import FromEnds, OnLineGraph, edges_of
from engine.training.feeder import Batch, Feeder
from engine.training.inputs import Inputs, fit_encoding
from engine.training.labels import label_refusal
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.splits import pair_codes, rows_in, split_items, split_within_members
from engine.training.supervised import SupervisedExperiment
from engine.training.target import Target
from engine.training.task import Decisions, Experiment, Task, sizes_for


class EdgeTask(Task):
    name = "edge"
    title = "Label edges"
    summary = "Predict a class, several labels or a number for each edge, such as its type."
    item = "edge"
    defaults: ClassVar[Mapping[str, Value]] = {"weight_decay": 0.0, "patience": 30}
    own_options = frozenset({"embedding_width", "line_graph"})

    def refusal(self, graph: Graph) -> str | None:
        if graph.edge_count == 0:
            return "The graph has no edges to label. Draw some, or choose another task."
        return label_refusal(self.label(graph), graph.edge_table, "edges")

    def visible(self, graph: Graph) -> Graph:
        return self._without_label(graph, np.arange(graph.edge_count))

    def prepare(self, graph: Graph, settings: Settings, device: torch.device) -> Experiment:
        label, options = self.label(graph), TrainingOptions.picked_from(settings.options)
        assert label is not None
        # An edge and its reverse copy often share a label, so they stay in the same part.
        pairs = pair_codes(graph.edges, graph.node_count)
        if graph.members is None:
            split = split_items(label, None, options, pairs)
        else:
            owners = graph.members.of_node[graph.edges[0]]
            split = split_within_members(graph, label, owners, options, pairs)
        rows = rows_in(split, Part.TRAIN)
        seen = self._without_label(graph, rows)
        encoding = replace(
            fit_encoding(seen, options, np.unique(graph.edges[:, rows]), rows),
            hides_weights=seen.weights is not graph.weights,
        )
        experiment = SupervisedExperiment(self, graph, settings, split, encoding, device)
        experiment.notes = (f"The model predicts '{label.name}', and sees it on no edge.",)
        for name in graph.edge_table.features:
            if name not in seen.edge_table.features:
                experiment.notes += (f"The feature '{name}' copies the label, and is left out.",)
        return experiment

    def reach(self, graph: Graph, settings: Settings) -> int | None:
        """At least 1, to hold the edge itself. The line graph's degrees lie one hop further out."""
        reach = super().reach(graph, settings)
        return None if reach is None else max(1, reach + bool(settings.options["line_graph"]))

    def feeder(self, graph: Graph, inputs: Inputs, settings: Settings) -> Feeder:
        """One end of an edge is the seed, and the other is a hop away."""
        reach = self.reach(graph, settings)
        return Feeder(inputs, None if reach is None else reach + 1)

    def locate(self, graph: Graph, target: Target) -> tuple[Graph, Ints]:
        holder, ends = target.link_ends(graph)
        source_id, target_id = (holder.node_ids[end] for end in ends)
        if len(holder.edge_rows(source_id, target_id)) == 0:
            raise UserError(
                f"No edge leads from '{source_id}' to '{target_id}'. This run labels the edges "
                "that exist; the link task scores any pair."
            )
        return holder, ends

    def read(
        self, network: nn.Module, features: Features, graph: GraphTensors, anchors: Tensor
    ) -> Tensor:
        """Of parallel edges, the first."""
        joins = (graph.edge_index == anchors[:, None]).all(dim=0)
        return network(features, graph)[graph.derive(edges_of).of_arc[joins].min()]

    def seeds_for(self, graph: Graph, items: Bools) -> Bools:
        return np.bincount(graph.edges[1, items], minlength=graph.node_count) > 0

    def decide(self, network: nn.Module, batch: Batch) -> Decisions:
        graph = batch.inputs.graph
        edges = graph.derive(edges_of)
        outputs, penalty = outputs_and_penalty(network, batch.inputs.features, graph)
        if batch.all_seeds:
            return Decisions(edges.rows, outputs, penalty)
        settled = edges.of_arc[batch.is_seed[graph.edge_index[1]]].unique()
        return Decisions(edges.rows[settled], outputs.index_select(0, settled), penalty)

    def build_network(
        self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int
    ) -> nn.Module:
        options = TrainingOptions.picked_from(settings.options)
        architecture = ARCHITECTURES[settings.model]
        if options.line_graph and architecture.uses & {"hyperedges", "inner graphs"}:
            raise UserError(
                f"The line graph lacks what {architecture.title} reads. Turn line_graph off."
            )
        network = OnLineGraph if options.line_graph else FromEnds
        return network(settings, sizes_for(encoding, outputs), options.embedding_width)

    def _without_label(self, graph: Graph, rows: Ints) -> Graph:
        """Less the types, weights and features that are the label, or copy it on these rows."""
        label, table = self.label(graph), graph.edge_table
        if label is None:
            return graph

        def gives_away(column: Column) -> bool:
            return column is label or is_copy(column.take(rows), label.take(rows))

        types, weights = graph.edge_types, graph.weights
        weights_are_label = table.label is None and types is None
        if weights is not None and (weights_are_label or gives_away(Numbers("weight", weights))):
            weights = None
        features = tuple(one.name for one in table.feature_columns if not gives_away(one))
        return replace(
            graph,
            edge_table=replace(table, features=features),
            edge_types=None if types is None or gives_away(types) else types,
            weights=weights,
        )


EDGE = EdgeTask()
