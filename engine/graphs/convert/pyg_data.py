"""To and from PyG's `Data`. torch is imported only when it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph, Members, Part
from engine.graphs.table import Categories, Column, Numbers, Table, Vectors

if TYPE_CHECKING:
    from torch_geometric.data import Data

_MASKS = {"train_mask": Part.TRAIN, "val_mask": Part.VALIDATION, "test_mask": Part.TEST}


def from_pyg(data: Data, name: str = "Graph") -> Graph:
    """A `Data`, or a `Batch` as a collection; undirected if every arc has an equal reverse."""
    count = int(data.num_nodes)
    arcs = _array(data, "edge_index")
    arcs = np.empty((2, 0), dtype=np.int64) if arcs is None else arcs
    weights, types, vectors = (
        _array(data, key) for key in ("edge_weight", "edge_type", "edge_attr")
    )
    directed = not _is_symmetric(
        arcs, [one for one in (weights, types, vectors) if one is not None]
    )
    inputs, targets, batch = (_array(data, key) for key in ("x", "y", "batch"))
    graph_count = 1 if batch is None else int(batch.max()) + 1
    ids = [str(row) for row in range(count)]
    node_table, members = _feature_table("feature", inputs), None
    label = None if targets is None else _label(targets)
    if label is not None and len(label) == count:
        node_table, label = replace(node_table.with_column(label), label=label.name), None
    if batch is not None or (label is not None and len(label) == 1):
        of_node = np.zeros(count, dtype=np.int64) if batch is None else batch
        ids = [str(row) for row in np.arange(count) - np.searchsorted(of_node, of_node)]
        table = (
            Table((label,), label=label.name) if label and len(label) == graph_count else Table()
        )
        members = Members(tuple(map(str, range(graph_count))), of_node, table)
    points = _array(data, "pos")
    graph = Graph.build(
        name,
        ids,
        arcs.T,
        directed=directed,
        node_table=node_table,
        edge_table=_feature_table("edge feature", vectors),
        weights=weights,
        edge_types=None if types is None else _numbered_categories("type", types),
        positions=points[:, :2] if points is not None and points.shape[-1] >= 2 else None,
        members=members,
        split=_split(data, count if members is None else graph_count),
    )
    return graph if directed else graph.take_edges(np.flatnonzero(arcs[0] <= arcs[1]))


def to_pyg(graph: Graph, features: Floats | None = None) -> Data:
    """`x` is `features`, or else the feature columns unscaled, with categories one-hot.

    An undirected edge becomes two arcs, and `edge_id` says which edge each arc belongs to.
    """
    import torch
    from torch_geometric.data import Data

    arcs, rows = graph.arcs
    labelled = (
        graph.members.table if graph.members and graph.members.table.label else graph.node_table
    )
    arrays = {
        "x": _matrix(graph.node_table.feature_columns) if features is None else features,
        "y": _targets(labelled.label_column),
        "edge_index": arcs,
        "edge_id": graph.edge_ids[rows],
        "edge_attr": _matrix(graph.edge_table.take(rows).feature_columns),
        "edge_weight": None if graph.weights is None else graph.weights[rows],
        "edge_type": None if graph.edge_types is None else graph.edge_types.codes[rows],
        "pos": graph.positions,
        "batch": None if graph.members is None else graph.members.of_node,
    }
    if graph.split is not None:
        arrays |= {key: graph.split == part for key, part in _MASKS.items()}
    types = {"f": torch.float32, "i": torch.int64, "b": torch.bool}
    tensors = {
        key: torch.tensor(array, dtype=types[array.dtype.kind])
        for key, array in arrays.items()
        if array is not None
    }
    return Data(**tensors, num_nodes=graph.node_count)


def _array(data: Data, key: str) -> NDArray[Any] | None:
    """A copy, since the record freezes its arrays and the caller may change the tensors."""
    return data[key].detach().cpu().to_dense().numpy().copy() if key in data else None


def _is_symmetric(arcs: Ints, values: Sequence[NDArray[Any]]) -> bool:
    forth, back = (np.column_stack([ends.T, *values]) for ends in (arcs, arcs[::-1]))
    return np.array_equal(forth[np.lexsort(forth.T)], back[np.lexsort(back.T)], equal_nan=True)


def _feature_table(noun: str, values: NDArray[Any] | None) -> Table:
    if values is None:
        return Table()
    features = Vectors.numbered(f"{noun}s", noun, np.column_stack([values]))
    return Table((features,), (features.name,))


def _numbered_categories(name: str, codes: Ints) -> Categories:
    names = tuple(str(code) for code in range(codes.max(initial=-1) + 1))
    return Categories(name, codes.astype(np.int64).clip(-1), names)


def _label(targets: NDArray[Any]) -> Column:
    if targets.ndim > 1 and targets.shape[1] > 1:
        return Vectors.numbered("labels", "label", targets)
    if targets.dtype.kind == "f":
        return Numbers("value", targets.reshape(-1).astype(float))
    return _numbered_categories("class", targets.reshape(-1).astype(np.int64))


def _split(data: Data, count: int) -> Ints | None:
    """Of several splits side by side, the first."""
    masks = {part: _array(data, key) for key, part in _MASKS.items()}
    found = {
        part: mask.reshape(count, -1)[:, 0].astype(bool)
        for part, mask in masks.items()
        if mask is not None and len(mask) == count
    }
    return np.select(list(found.values()), list(found), Part.UNUSED) if found else None


def _matrix(columns: Sequence[Column]) -> Floats | None:
    blocks = []
    for column in columns:
        match column:
            case Numbers():
                blocks.append(column.values)
            case Categories():
                blocks.append(column.codes[:, None] == np.arange(len(column.categories)))
            case Vectors():
                blocks.append(column.matrix.toarray())
            case _:
                raise UserError(f"'{column.name}' is text. Pass its encoding as `features`.")
    return np.column_stack(blocks).astype(np.float32) if blocks else None


def _targets(label: Column | None) -> NDArray[Any] | None:
    match label:
        case Categories():
            return label.codes
        case Numbers():
            return label.values
    return _matrix([] if label is None else [label])
