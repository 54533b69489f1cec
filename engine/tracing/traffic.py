"""The messages of one round over a whole graph, in the form that a picture needs."""

from __future__ import annotations

from dataclasses import astuple, dataclass

import numpy as np
from torch.nn import functional

from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.models.tensors import ADDED
from engine.tracing.recorder import Exchange, LayerCall, record
from engine.training.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Traffic:
    """One entry an arc. A row is `ADDED` for a node or a self-loop that the model added."""

    source_rows: Ints
    target_rows: Ints
    edge_rows: Ints
    coefficients: Floats
    """Shape (arcs, heads)."""
    sizes: Floats
    """The length of each message's vector."""

    def into(self, rows: Ints) -> Traffic:
        """The arcs that end at these nodes."""
        kept = np.isin(self.target_rows, rows)
        return Traffic(*(values[kept] for values in astuple(self)))


def traffic_of(call: LayerCall, exchange: Exchange | None) -> Traffic:
    if exchange is None:
        none = np.empty(0, dtype=np.int64)
        return Traffic(none, none, none, np.empty((0, 1)), np.empty(0))
    graph = call.graph
    source, target = graph.node_rows[exchange.edge_index]
    edge_rows = functional.pad(graph.edge_rows, (0, len(source) - graph.arc_count), value=ADDED)
    parts = (source, target, edge_rows, exchange.coefficients, exchange.messages.norm(dim=1))
    return Traffic(*(part.cpu().numpy() for part in parts))


def attention_weights(predictor: Predictor, holder: Graph, nodes: Ints) -> list[Traffic]:
    """For each attention layer, its weights on all arcs into these nodes."""
    field = predictor.field_round(holder, nodes)
    return [
        traffic_of(call, exchange).into(nodes)
        for call in record(predictor.network(), field.inputs)
        if call.layer.has_attention
        for exchange in call.exchanges
    ]
