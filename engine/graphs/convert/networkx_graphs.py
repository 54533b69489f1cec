"""To and from NetworkX."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.graphs.statistics import distinct_pairs
from engine.graphs.table import Categories, Column, Numbers, Table, Vectors


def from_networkx(
    network: nx.Graph, name: str = "", features: Sequence[str] = (), label: str | None = None
) -> Graph:
    """Attributes become columns, except `pos` on nodes, and `weight` and `type` on edges."""
    row_of = {node: row for row, node in enumerate(network)}
    node_ids = [str(node) for node in row_of]
    if len(set(node_ids)) < len(node_ids):
        raise UserError("Two nodes read the same as text, as 1 and '1' do. Rename one of them.")
    nodes = _columns([values for _, values in network.nodes(data=True)])
    edges = _columns([values for *_, values in network.edges(data=True)])
    positions, weights, types = None, None, None
    if "pos" in nodes:
        del nodes["pos"]
        points = [point[:2] for _, point in network.nodes(data="pos", default=(np.nan, np.nan))]
        positions = np.array(points, dtype=float)
    if isinstance(column := edges.get("weight"), Numbers):
        weights = np.nan_to_num(column.values, nan=1.0)
        del edges["weight"]
    if isinstance(column := edges.get("type"), Categories):
        types = column
        del edges["type"]
    return Graph.build(
        name or network.name or "Graph",
        node_ids,
        [(row_of[source], row_of[target]) for source, target in network.edges()],
        directed=network.is_directed(),
        node_table=Table(tuple(nodes.values()), tuple(features), label),
        edge_table=Table(tuple(edges.values())),
        weights=weights,
        edge_types=types,
        positions=positions,
    )


def to_networkx(graph: Graph) -> nx.Graph:
    """A multigraph only if there are parallel edges; its keys are then the edge ids.

    The nodes of a collection are named 'graph/node'. Hyperedges and inner graphs are left out.
    """
    parallel = distinct_pairs(graph) < graph.edge_count
    kinds = ((nx.Graph, nx.DiGraph), (nx.MultiGraph, nx.MultiDiGraph))
    network = kinds[parallel][graph.directed](name=graph.name)
    ids = graph.node_ids
    if graph.members is not None and graph.graph_count > 1:
        owners = (graph.members.ids[row] for row in graph.members.of_node)
        ids = tuple(f"{owner}/{node}" for owner, node in zip(owners, ids, strict=True))
    nodes = _attributes(graph.node_table.columns, graph.node_count)
    if graph.positions is not None:
        for row in np.flatnonzero(np.isfinite(graph.positions).all(axis=1)):
            nodes[row]["pos"] = tuple(graph.positions[row].tolist())
    network.add_nodes_from(zip(ids, nodes, strict=True))
    columns = list(graph.edge_table.columns)
    if graph.weights is not None:
        columns.append(Numbers("weight", graph.weights))
    if graph.edge_types is not None:
        columns.append(replace(graph.edge_types, name="type"))
    ends = ([ids[row] for row in side] for side in graph.edges.tolist())
    keys = [graph.edge_ids.tolist()] if parallel else []
    network.add_edges_from(zip(*ends, *keys, _attributes(columns, graph.edge_count), strict=True))
    return network


def _columns(records: Sequence[Mapping[Any, Any]]) -> dict[str, Column]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {str(key): _column(str(key), [record.get(key) for record in records]) for key in keys}


def _column(name: str, values: Sequence[Any]) -> Column:
    if all(isinstance(value, Real | None) for value in values):
        return Numbers(name, np.array(values, dtype=float))
    return Categories.from_texts(name, ["" if value is None else str(value) for value in values])


def _attributes(columns: Sequence[Column], count: int) -> list[dict[str, Any]]:
    """For each row, its values by name, without the missing ones and a vector's zeros."""
    records: list[dict[str, Any]] = [{} for _ in range(count)]
    for column in columns:
        for row, name, value in _cells(column):
            records[row][name] = value
    return records


def _cells(column: Column) -> Iterator[tuple[int, str, Any]]:
    if isinstance(column, Vectors):
        rows, entries, numbers = (part.tolist() for part in sparse.find(column.matrix))
        return zip(rows, (column.names[entry] for entry in entries), numbers, strict=True)
    values = column.values.tolist() if isinstance(column, Numbers) else column.texts
    return ((row, column.name, values[row]) for row in np.flatnonzero(column.known).tolist())
