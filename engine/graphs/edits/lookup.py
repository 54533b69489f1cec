"""From the ids and names in an edit to the rows that it changes."""

from collections.abc import Collection, Sequence
from itertools import count

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph


def require_single(graph: Graph) -> None:
    if graph.graph_count > 1:
        raise UserError(f"'{graph.name}' is a collection. Open one of its graphs to edit it.")


def node_rows(graph: Graph, ids: Sequence[str]) -> Ints:
    return np.array([graph.node_row(node_id) for node_id in ids], dtype=np.int64)


def edge_rows(graph: Graph, edge_ids: Sequence[int]) -> Ints:
    rows = np.flatnonzero(np.isin(graph.edge_ids, edge_ids))
    if len(rows) < len(set(edge_ids)):
        raise UserError("That edge is no longer in the graph. Select it again.")
    return rows


def new_name(name: str, taken: Collection[str], noun: str) -> str:
    """The name without spaces around it, checked to be neither empty nor in use."""
    name = name.strip()
    if not name:
        raise UserError(f"A {noun} needs a name.")
    if name in taken:
        raise UserError(f"There is already a {noun} named '{name}'. Choose another name.")
    return name


def free_name(wanted: str, taken: Collection[str]) -> str:
    """`wanted`, with a number after it if it is in use."""
    candidates = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in candidates if name not in taken)
