"""Cuts batches of graphs out of a collection."""

from dataclasses import replace

import torch
from torch import Tensor

from engine.models.sparse import SparseMatrix, spans, take_rows
from engine.training.inputs import Inputs


class MemberCutter:
    """The host knows each graph's size, so cutting a batch never waits for a GPU."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs, graph, features = inputs, inputs.graph, inputs.features
        starts = torch.arange(graph.graph_count + 1, device=graph.device)
        self._node_offsets = torch.searchsorted(graph.member, starts)
        # A batch gets its arcs in the order of their targets, in which layers sort them fastest.
        self._arc_offsets = graph.arcs_in.offsets[self._node_offsets]
        entry_offsets = torch.zeros_like(starts)
        if isinstance(features, SparseMatrix):
            entry_offsets = features.pattern.offsets[self._node_offsets]
        offsets = torch.stack([self._node_offsets, self._arc_offsets, entry_offsets])
        self._sizes = offsets.diff().cpu().numpy()

    def take(self, rows: Tensor) -> tuple[Inputs, Tensor]:
        """A batch of the graphs in these rows, which are on the host; and the rows beside it."""
        graph = self._inputs.graph
        node_count, arc_count, entry_count = self._sizes[:, rows.numpy()].sum(axis=1).tolist()
        rows = rows.to(graph.device, non_blocking=True)
        nodes, owners = spans(self._node_offsets, rows, node_count)
        arcs = graph.arcs_in.order.index_select(0, spans(self._arc_offsets, rows, arc_count)[0])
        batch = replace(graph.take(nodes, arcs), member=owners, graph_count=len(rows))
        batch.known_two_way(graph.is_two_way)
        return Inputs(take_rows(self._inputs.features, nodes, entry_count), batch), rows
