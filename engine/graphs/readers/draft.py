"""A graph as a file gives it, before anything is merged, typed or given a part."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.graphs import limits
from engine.graphs.arrays import Bools, Floats
from engine.graphs.description import Description
from engine.graphs.readers.numbers import parse_numbers
from engine.graphs.table import Column


@dataclass(frozen=True, eq=False)
class Cells:
    """The attributes of nodes or edges as text, indexed by their place in the file."""

    frame: pd.DataFrame
    file: str
    unit: str = "line"
    decimal: str = "."


@dataclass(frozen=True, eq=False)
class Nodes:
    ids: pd.Series
    cells: Cells
    positions: Floats | None = None
    columns: tuple[Column, ...] = ()
    """Those that the file holds as arrays."""


@dataclass(frozen=True, eq=False)
class Memberships:
    node_ids: pd.Series
    hyperedge_ids: pd.Series
    weights: pd.Series
    """Indexed by every hyperedge's id; NaN where it has no weight."""

    @classmethod
    def from_pairs(
        cls, pairs: Sequence[tuple[str, str]], weights: Mapping[str, object]
    ) -> Memberships:
        """From (node, hyperedge) pairs; a hyperedge in `weights` may have no members."""
        every = dict(weights) | {owner: weights.get(owner) for _, owner in pairs}
        values = pd.Series(parse_numbers(texts(every.values())), pd.Index(texts(every)))
        return cls(texts(node for node, _ in pairs), texts(owner for _, owner in pairs), values)


@dataclass(frozen=True, eq=False)
class Draft:
    name: str
    sources: pd.Series
    targets: pd.Series
    cells: Cells
    nodes: Nodes | None = None
    directed: bool | None = None
    """As the file states it."""
    two_way: Bools | None = None
    """The undirected edges of a file that mixes both kinds."""
    one_way_hint: str = ""
    """Why the edges seem directed, in a file that does not say."""
    memberships: Memberships | None = None
    description: Description | None = None
    inner: Draft | None = None


@dataclass
class Collector:
    """Gathers the nodes and edges of a format that lists them one by one."""

    file: str
    node_ids: list[str] = field(default_factory=list)
    node_values: list[Mapping[str, object]] = field(default_factory=list)
    positions: list[tuple[object, object]] = field(default_factory=list)
    ends: list[tuple[str, str]] = field(default_factory=list)
    edge_values: list[Mapping[str, object]] = field(default_factory=list)
    directions: list[bool | None] = field(default_factory=list)

    def add_node(
        self, node_id: object, values: Mapping[str, object], x: object = None, y: object = None
    ) -> None:
        self.node_ids.append(as_text(node_id))
        self.node_values.append(values)
        self.positions.append((x, y))

    def add_edge(
        self,
        source: object,
        target: object,
        values: Mapping[str, object],
        directed: bool | None = None,
    ) -> None:
        self.ends.append((as_text(source), as_text(target)))
        self.edge_values.append(values)
        self.directions.append(directed)

    def use_as_ids(self, key: str) -> None:
        """Where ids merely count the nodes, a complete set of distinct names takes their place."""
        names = [as_text(values.get(key)) for values in self.node_values]
        if "" in names or len(set(names)) < len(names) or len(set(self.node_ids)) < len(names):
            return
        new_id = dict(zip(self.node_ids, names, strict=True))
        self.node_ids = names
        self.ends = [
            (new_id.get(source, source), new_id.get(target, target)) for source, target in self.ends
        ]

    def draft(
        self,
        name: str,
        directed: bool | None,
        *,
        y_down: bool = False,
        description: Description | None = None,
    ) -> Draft:
        """`directed` holds for every edge that does not say otherwise."""
        limits.check_counts(self.file, nodes=len(self.node_ids), edges=len(self.ends))
        directions = [directed if own is None else own for own in self.directions]
        stated = set(directions) - {None}
        two_way = np.array([one is False for one in directions], dtype=bool)
        x, y = (parse_numbers(texts(pair[axis] for pair in self.positions)) for axis in (0, 1))
        positions = np.column_stack([x, -y if y_down else y])
        nodes = Nodes(
            texts(self.node_ids), record_cells(self.node_values, self.file, "node"), positions
        )
        return Draft(
            name,
            texts(source for source, _ in self.ends),
            texts(target for _, target in self.ends),
            record_cells(self.edge_values, self.file, "edge"),
            nodes,
            directed=any(stated) if stated else directed,
            two_way=two_way if len(stated) > 1 else None,
            description=description,
        )


def record_cells(records: Sequence[Mapping[str, object]], file: str, unit: str) -> Cells:
    names = dict.fromkeys(name for record in records for name in record)
    limits.check_counts(file, columns=len(names))
    limits.check_cells(file, len(names) * len(records))
    columns = {
        as_text(name): texts(record.get(name) for record in records) for name in names if name
    }
    return numbered_cells(columns, len(records), file, unit)


def numbered_cells(columns: Mapping[str, pd.Series], count: int, file: str, unit: str) -> Cells:
    frame = pd.DataFrame(columns, index=pd.RangeIndex(count))
    return Cells(frame.set_axis(pd.RangeIndex(1, count + 1, name=unit)), file, unit)


def texts(values: Iterable[object]) -> pd.Series:
    return pd.Series([as_text(value) for value in values], dtype="str")


def as_text(value: object) -> str:
    if isinstance(value, str):
        # JSON and GML can spell half of a surrogate pair, which no table can hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return as_text(", ".join(value))
    if isinstance(value, list | tuple | dict):
        return json.dumps(value)
    return "" if value is None else str(value)
