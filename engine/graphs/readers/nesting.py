"""Folds a flat graph whose nodes name their parents into graphs inside nodes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.readers.reading import Account, counted, quoted
from engine.graphs.record import Graph, Members
from engine.graphs.table import Table

_MAX_DEPTH = 20
_TOP = -1


def nested(graph: Graph, parents: pd.Series, account: Account) -> Graph:
    parent = pd.Index(graph.node_ids).get_indexer(parents)
    if (parent == _TOP).all():
        return graph
    depth = _depths(parent)
    ends = None if depth is None else _lifted(graph.edges, parent, depth)
    if depth is None or ends is None or graph.hyperedges is not None:
        cause = "an edge joins a node to one that holds it"
        if graph.hyperedges is not None:
            cause = "the graph has hyperedges"
        elif depth is None:
            cause = f"parents form a loop, or go more than {_MAX_DEPTH} deep"
        if account.asked.parent:
            raise UserError(f"'{parents.name}' cannot nest the nodes: {cause}. Choose no parent.")
        account.report.note(f"'{parents.name}' is kept as a plain column, because {cause}.")
        return graph
    account.settle(parent=str(parents.name))
    owners = [graph.node_ids[row] for row in np.unique(parent[parent != _TOP])]
    account.report.note(f"{counted(int((depth > 0).sum()), 'node')} went inside {quoted(owners)}.")
    if crossing := int((ends != graph.edges).any(axis=0).sum()):
        account.report.note(
            f"{counted(crossing, 'edge')} left one inner graph for another place, and now "
            "join the nodes that hold their ends. Choose no parent to keep the graph flat."
        )
    return _levels(replace(graph, edges=ends), parent, depth, str(parents.name))


def _depths(parent: Ints) -> Ints | None:
    depth, above = np.zeros(len(parent), dtype=np.int64), parent.copy()
    for _ in range(_MAX_DEPTH + 1):
        inside = above != _TOP
        if not inside.any():
            return depth
        depth += inside
        above[inside] = parent[above[inside]]
    return None


def _lifted(edges: Ints, parent: Ints, depth: Ints) -> Ints | None:
    """Raise each edge's ends until they share a parent; None if one end holds the other."""
    ends = edges.copy()
    while (apart := parent[ends[0]] != parent[ends[1]]).any():
        deepest = apart & (depth[ends] == depth[ends].max(axis=0))
        ends[deepest] = parent[ends[deepest]]
    return None if ((ends[0] == ends[1]) & (edges[0] != edges[1])).any() else ends


def _levels(flat: Graph, parent: Ints, depth: Ints, parent_column: str) -> Graph:
    inner = None
    for level in range(int(depth.max()), 0, -1):
        rows = np.flatnonzero(depth == level)
        rows = rows[np.argsort(parent[rows], kind="stable")]
        owners, of_node = np.unique(parent[rows], return_inverse=True)
        members = Members(tuple(flat.node_ids[row] for row in owners), of_node)
        inner = replace(_level(flat, rows, parent_column), members=members, inner=inner)
    return replace(_level(flat, np.flatnonzero(depth == 0), parent_column), inner=inner)


def _level(flat: Graph, rows: Ints, parent_column: str) -> Graph:
    """These nodes, without the columns that only other levels fill."""
    graph = flat.take_nodes(rows)
    table = graph.node_table
    columns = {
        one.name: one for one in table.columns if one.known.any() and one.name != parent_column
    }
    features = tuple(name for name in table.features if name in columns)
    return replace(graph, node_table=Table(tuple(columns.values()), features))
