"""Every node's state after each layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.models.sparse import to_dense
from engine.tracing.recorder import record
from engine.tracing.rounds import titles_of
from engine.training.predictor import Predictor

INPUT = "Input"


@dataclass(frozen=True, eq=False)
class States:
    title: str
    values: Floats
    """A row for each node asked about; NaN where pooling has dropped it."""


def layer_states(predictor: Predictor, nodes: Ints) -> tuple[States, ...]:
    """The features, then each layer's output. The predictor's graph is a single one."""
    if predictor.is_lookup:
        return (States("Embedding", predictor.embeddings()[nodes]),)
    if reason := predictor.why_no_messages:
        raise UserError(reason)
    inputs = predictor.field_round(predictor.graph, nodes).inputs
    found = [States(INPUT, by_node(to_dense(inputs.features), inputs.graph.node_rows, nodes))]
    calls = record(predictor.network(), inputs)
    for title, call in zip(titles_of(calls), calls, strict=True):
        values = by_node(call.output, call.graph.node_rows, nodes)
        if not np.isnan(values).all():
            found.append(States(title, values))
    return tuple(found)


def by_node(states: Tensor, node_rows: Tensor, nodes: Ints) -> Floats:
    """`nodes` ascend. One in several copies of its graph gets their mean; one in none, NaN."""
    rows = node_rows.cpu().numpy()
    wanted = np.isin(rows, nodes)
    place = np.searchsorted(nodes, rows[wanted])
    totals = states.new_zeros(len(nodes), states.shape[1])
    totals.index_add_(
        0, node_rows.new_tensor(place), states[node_rows.new_tensor(np.flatnonzero(wanted))]
    )
    copies = np.bincount(place, minlength=len(nodes)).astype(np.float32)
    return totals.cpu().numpy() / np.where(copies, copies, np.nan)[:, None]
