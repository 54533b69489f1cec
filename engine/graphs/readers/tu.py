"""Collections in the TU Dortmund layout: NAME_A.txt, NAME_graph_indicator.txt and the rest."""

from __future__ import annotations

import io
from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs import limits, roles
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph, Members
from engine.graphs.table import Column, Numbers, Table


def read_tu(name: str, files: Mapping[str, bytes]) -> Graph:
    """`files` maps file names to their content. Graphs, and the nodes of each, count from 0."""
    parts = _Parts(name, files)
    owners = parts.required("graph_indicator")[:, 0]
    limits.check_counts(name, nodes=len(owners))
    pairs = parts.required("A") - 1
    limits.check_counts(name, edges=len(pairs) // 2)
    numbers, of_node = np.unique(owners, return_inverse=True)
    in_range = pairs.shape[1] == 2 and ((pairs >= 0) & (pairs < len(owners))).all()
    if not in_range or (np.diff(of_node) < 0).any() or np.ptp(of_node[pairs], axis=1).any():
        raise UserError(
            f"The edges and the graph indicator of '{name}' disagree. Download it again."
        )
    kept, directed = _each_edge_once(pairs, len(owners))
    node_columns = [*parts.classes("node_labels", "node label", len(owners))]
    node_columns += parts.numbers("node_attributes", "attribute", len(owners))
    edge_columns = parts.numbers("edge_attributes", "attribute", len(pairs))
    edge_features = tuple(column.name for column in edge_columns)
    edge_columns += parts.numbers("edge_gt", "ground truth", len(pairs), numbered=False)
    graph_columns = [*parts.classes("graph_labels", "class", len(numbers))]
    graph_columns += parts.numbers("graph_attributes", "value", len(numbers), numbered=False)
    label = graph_columns[0].name if graph_columns else None
    places = np.arange(len(owners)) - np.searchsorted(of_node, of_node)
    notes = ["Read as directed, because only some pairs are listed both ways."] if directed else []
    if repeats := len(pairs) - len(np.unique(pairs[:, 0] * len(owners) + pairs[:, 1])):
        notes.append(f"Merged {repeats:,} repeated edges.")
    return Graph.build(
        name,
        places.astype(str).tolist(),
        pairs[kept],
        directed=directed,
        node_table=Table(tuple(node_columns), tuple(column.name for column in node_columns)),
        edge_table=Table(tuple(edge_columns), edge_features).take(kept),
        edge_types=next(
            (one.take(kept) for one in parts.classes("edge_labels", "edge label", len(pairs))), None
        ),
        members=Members(
            tuple(map(str, range(len(numbers)))), of_node, Table(tuple(graph_columns), (), label)
        ),
        notes=tuple(notes),
    )


def _each_edge_once(pairs: Ints, node_count: int) -> tuple[Ints, bool]:
    """The rows to keep, and whether the edges are directed. TU lists an undirected edge twice."""
    forward, back = pairs @ [node_count, 1], pairs @ [1, node_count]
    mirrored = np.isin(back, forward)[forward != back]
    directed = bool(mirrored.any() and not mirrored.all())
    _, first = np.unique(forward if directed else np.minimum(forward, back), return_index=True)
    return np.sort(first), directed


class _Parts:
    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        self.name, self.files = name, files

    def required(self, part: str) -> Ints:
        values = self._read(part)
        if values is None or (np.abs(values) > 2**31).any():
            raise UserError(
                f"'{self.name}' lacks a usable {self.name}_{part}.txt. Add it to the zip."
            )
        return values.astype(np.int64)

    def classes(self, part: str, title: str, count: int) -> list[Column]:
        values = self._read(part, count)
        if values is None:
            return []
        names = [title, *(f"{title} {place + 1}" for place in range(1, values.shape[1]))]
        return [roles.number_classes(*pair) for pair in zip(names, values.T, strict=True)]

    def numbers(self, part: str, title: str, count: int, numbered: bool = True) -> list[Column]:
        values = self._read(part, count)
        if values is None:
            return []
        numbered |= values.shape[1] > 1
        return [
            Numbers(f"{title} {place + 1}" if numbered else title, column.copy())
            for place, column in enumerate(values.T)
        ]

    def _read(self, part: str, count: int | None = None) -> Floats | None:
        file = next(
            (one for one in self.files if one.lower().endswith(f"_{part.lower()}.txt")), None
        )
        if file is None:
            return None
        try:
            values = pd.read_csv(io.BytesIO(self.files[file]), header=None, dtype=float).to_numpy()
        except ValueError:
            values = None
        if values is None or not np.isfinite(values).all() or count not in (None, len(values)):
            raise UserError(f"'{file}' is damaged or cut short. Download the data set again.")
        return values
