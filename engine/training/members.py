"""Cuts batches of graphs out of a collection."""

from dataclasses import replace

import torch
from torch import Tensor

from engine.models.sparse import SparseMatrix, pick, spans, take_rows
from engine.training.inputs import Inputs


class MemberCutter:
    """The host knows each graph's size, so cutting a batch never waits for a GPU."""

    def __init__(self, inputs: Inputs) -> None:
        self._features, graph = inputs.features, inputs.graph
        self._graph = graph.take_arcs(graph.arcs_in.order).known_two_way(graph.is_two_way)
        self._arc_offsets = graph.arcs_in.offsets
        # A graph's nodes stay together, so an arc's ends are as far apart in every batch.
        self._to_source = self._graph.edge_index[0] - self._graph.edge_index[1]
        starts = torch.arange(graph.graph_count + 1, device=graph.device)
        self._node_offsets = torch.searchsorted(graph.member, starts)
        entry_offsets = torch.zeros_like(starts)
        if isinstance(self._features, SparseMatrix):
            entry_offsets = self._features.pattern.offsets[self._node_offsets]
        offsets = [self._node_offsets, self._arc_offsets[self._node_offsets], entry_offsets]
        self._sizes = torch.stack(offsets).diff().cpu().numpy()

    def take(self, rows: Tensor) -> tuple[Inputs, Tensor]:
        """A batch of the graphs in these rows, which are on the host; and the rows beside it."""
        graph = self._graph
        node_count, arc_count, entry_count = self._sizes[:, rows.numpy()].sum(axis=1).tolist()
        rows = rows.to(graph.device, non_blocking=True)
        nodes, owners = spans(self._node_offsets, rows, node_count)
        arcs, targets = spans(self._arc_offsets, nodes, arc_count)
        batch = replace(
            graph,
            node_rows=pick(graph.node_rows, nodes),
            member=owners,
            graph_count=len(rows),
            outside_degree=pick(graph.outside_degree, nodes),
            edge_index=torch.stack([pick(self._to_source, arcs).add_(targets), targets]),
            incidence=None if graph.incidence is None else graph.take(nodes, arcs[:0]).incidence,
            **graph.on_arcs(arcs),
        )
        batch.known_two_way(graph.is_two_way).known_in_order()
        return Inputs(take_rows(self._features, nodes, entry_count), batch), rows
