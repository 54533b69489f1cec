"""The messages of one round over a whole graph, in the form that a picture needs."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np
from torch import Tensor

from engine.graphs.arrays import Floats, Ints
from engine.models.tensors import ADDED, FIRST_HYPEREDGE
from engine.tracing.recorder import Exchange, LayerCall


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
    hyperedge_rows: Ints
    """The hyperedge at one end of the arc, whose row there is `ADDED`; -1 if there is none."""

    def into(self, rows: Ints) -> Traffic:
        """The arcs that end at these nodes."""
        kept = np.isin(self.target_rows, rows)
        return Traffic(*(getattr(self, part.name)[kept] for part in fields(self)))


def traffic_of(call: LayerCall, exchange: Exchange, arcs: Tensor | None = None) -> Traffic:
    """The traffic on these arcs of the exchange, by default on all."""
    chosen = slice(None) if arcs is None else arcs
    ends = call.graph.node_rows[exchange.edge_index[:, chosen]]
    parts = (
        *ends.clamp(min=ADDED),
        call.edge_rows_of(exchange)[chosen],
        exchange.coefficients[chosen],
        exchange.messages[chosen].norm(dim=1),
        (FIRST_HYPEREDGE - ends.amin(dim=0)).clamp(min=-1),
    )
    return Traffic(*(part.cpu().numpy() for part in parts))
