"""Two ways to give each edge an output: from its two ends, or as a node of the line graph."""

from __future__ import annotations

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from engine.models.abilities import KeepsEdgeStates, outputs_and_penalty
from engine.models.declaration import Sizes
from engine.models.memory import require_room
from engine.models.sparse import Features, project, spans
from engine.models.tensors import ADDED, GraphTensors
from engine.training.run import Settings
from engine.training.task import build_model

_HEAD_WIDTH = 64


@dataclass(frozen=True, eq=False)
class Edges:
    """The distinct edges of some arcs. An edge network gives an output for each, in this order."""

    rows: Tensor
    of_arc: Tensor

    def mean(self, arc_values: Tensor) -> Tensor:
        return scatter(arc_values, self.of_arc, dim_size=len(self.rows), reduce="mean")


def edges_of(graph: GraphTensors) -> Edges:
    return Edges(*graph.edge_rows.unique(return_inverse=True))


class EdgeNetwork(nn.Module):
    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self.forward_with_penalty(features, graph)[0]

    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor | float]:
        raise NotImplementedError


class FromEnds(EdgeNetwork):
    """MLP(z_source ‖ z_target ‖ z_source ⊙ z_target ‖ the edge's state, or else its features).

    An undirected edge gets the mean over its two directions.
    """

    def __init__(self, settings: Settings, sizes: Sizes, width: int) -> None:
        super().__init__()
        self.encoder = build_model(settings, replace(sizes, outputs=width))
        edge_width = sizes.edge_features
        if isinstance(self.encoder, KeepsEdgeStates):
            edge_width = self.encoder.edge_width
        self.head = nn.Sequential(
            nn.Linear(3 * width + edge_width, _HEAD_WIDTH),
            nn.ReLU(),
            nn.Linear(_HEAD_WIDTH, sizes.outputs),
        )

    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor | float]:
        penalty: Tensor | float = 0.0
        if isinstance(self.encoder, KeepsEdgeStates):
            nodes, arcs = self.encoder.forward_with_edges(features, graph)
        else:
            arcs = graph.edge_features
            nodes, penalty = outputs_and_penalty(self.encoder, features, graph)
        source, target = (nodes.index_select(0, ends) for ends in graph.edge_index)
        outputs = self.head(torch.cat([source, target, source * target, arcs], dim=1))
        return graph.unscaled.derive(edges_of).mean(outputs), penalty


class OnLineGraph(EdgeNetwork):
    """The model runs on the line graph, whose nodes hold an edge's features and its ends'.

    The line graph is made here, from the tensors, so that edits and explanations can go on
    speaking of the user's own nodes and edges.
    """

    def __init__(self, settings: Settings, sizes: Sizes, width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(sizes.features, 2 * width)
        line_sizes = Sizes(width + sizes.edge_features, sizes.outputs, False)
        self.encoder = build_model(settings, line_sizes)

    def forward_with_penalty(
        self, features: Features, graph: GraphTensors
    ) -> tuple[Tensor, Tensor | float]:
        edges, line = graph.unscaled.derive(edges_of), graph.unscaled.derive(line_tensors)
        as_source, as_target = project(features, self.ends).chunk(2, dim=1)
        source, target = graph.edge_index
        ends = as_source.index_select(0, source) + as_target.index_select(0, target)
        if graph.message_scale is not None:
            line = line.scaled_by(edges.mean(graph.message_scale)[line.edge_index[0]], graph.plain)
        states = edges.mean(torch.cat([ends, graph.edge_features], dim=1))
        return outputs_and_penalty(self.encoder, states, line)


def line_tensors(graph: GraphTensors) -> GraphTensors:
    edges, touching = graph.derive(edges_of), _touching(graph)
    member = torch.zeros_like(edges.rows)
    member[edges.of_arc] = graph.member[graph.edge_index[0]]
    count = touching.shape[1]
    return GraphTensors(
        node_rows=torch.full_like(member, ADDED),
        member=member,
        graph_count=graph.graph_count,
        outside_degree=graph.edge_weight.new_zeros(len(member)),
        edge_index=touching,
        edge_rows=torch.full_like(touching[0], ADDED),
        edge_weight=graph.edge_weight.new_ones(count),
        edge_type=torch.full_like(touching[0], -1),
        edge_features=graph.edge_features.new_zeros(count, 0),
        directed=graph.directed,
        plain=graph.plain,
    )


def _touching(graph: GraphTensors) -> Tensor:
    """Pairs of edges that share an end; if directed, where the first ends and the second starts."""
    edges, (source, target) = graph.derive(edges_of), graph.edge_index
    joint = source if graph.directed else target
    arrivals, order = target.sort(stable=True)
    offsets = torch.searchsorted(arrivals, torch.arange(graph.node_count + 1, device=graph.device))
    pairs = int(offsets.diff()[joint].sum())
    require_room(
        pairs * _HEAD_WIDTH,
        f"The line graph, with about {pairs:,} links,",
        "Turn the option line_graph off.",
    )
    before, after = spans(offsets, joint)
    count = max(len(edges.rows), 1)
    codes = (edges.of_arc[order[before]] * count + edges.of_arc[after]).unique()
    touching = torch.stack([codes // count, codes % count])
    return touching if graph.directed else touching[:, touching[0] != touching[1]]
